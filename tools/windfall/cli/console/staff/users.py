"""What support reads about one user: their timeline, and what they are still owed."""

from typing import Literal

from windfall.api.activity.v1.activity_pb2 import (
    ListDrawsRequest,
    ListRedemptionsRequest,
    ListSkuOrdersRequest,
)
from windfall.api.award.v1.award_pb2 import AWARD_KIND_NOTHING, ListWinsRequest
from windfall.api.credit.v1.credit_pb2 import ListHistoryRequest
from windfall.api.rebate.v1.rebate_pb2 import ListRebateOrdersRequest
from windfall.cli.console.endpoints import READ_SECONDS, Input, endpoint
from windfall.cli.console.staff.merging import Source, merged_page
from windfall.cli.user.history import DrawDetails, add_details, hide_code, latest_draws, undelivered_wins
from windfall.client import Client

WINS_SHOWN = 10
DRAWS_CHECKED = 10


class User(Input):
    user_id: str


class TimelineQuery(User):
    only: Literal["", "prizes", "purchases", "rewards", "credit", "draws"] = ""
    activity_id: str = ""  # for "draws"
    language: Literal["en", "zh"] = "en"
    page: str = ""


@endpoint("admin", "support", timeout_seconds=READ_SECONDS)
def timeline(client: Client, query: TimelineQuery) -> object:
    """Every finished draw becomes a win, so the wins stand for the draws of all the activities."""
    page = merged_page(client, _sources(query), query.page)
    if query.only == "draws":
        page.items = list(map(_as_item, add_details(client, query.user_id, (each for _, each in page.items))))
    page.items = [(kind, hide_code(item) if kind == "win" else item) for kind, item in page.items]
    return page


@endpoint("admin", "support", timeout_seconds=READ_SECONDS)
def undelivered(client: Client, user: User) -> object:
    """Their newest wins that are not delivered, and those of their latest draws that have not paid yet."""
    wins = undelivered_wins(client, user.user_id, WINS_SHOWN + 1)
    quotas = [each for each in client.activity.list_quotas(user_id=user.user_id) if each.quota.total_used]
    latest = add_details(client, user.user_id, latest_draws(client, user.user_id, quotas, DRAWS_CHECKED))
    return {
        "wins": wins[:WINS_SHOWN],
        "has_more": len(wins) > WINS_SHOWN,
        "unrecorded": [each.draw for each in latest if _is_unrecorded(each)],
        "unpaid": [each.win for each in latest if each.win and each.win.amount and not each.entry],
    }


def _is_unrecorded(details: DrawDetails) -> bool:
    """An archive removes the wins of nothing and those whose credit is paid, and nothing is owed for them."""
    return not (details.win or details.entry or details.draw.result.kind == AWARD_KIND_NOTHING)


def _as_item(details: DrawDetails) -> tuple[str, object]:
    if details.win:
        return "win", details.win
    return "unrecorded" if _is_unrecorded(details) else "draw", details.draw


def _sources(query: TimelineQuery) -> dict[str, Source]:
    user_id = query.user_id
    if query.only == "draws":
        draws = ListDrawsRequest(user_id=user_id, activity_id=query.activity_id)
        return {"draw": Source(draws, "draw_time", lambda draw: draw.result.draw_id)}
    wins = ListWinsRequest(user_id=user_id, prizes_only=query.only == "prizes")
    by_filter = {
        "credit": {"entry": Source(ListHistoryRequest(user_id=user_id, language=query.language))},
        "prizes": {"win": Source(wins, "draw_time", lambda win: win.draw_id)},
        "purchases": {
            "sku": Source(ListSkuOrdersRequest(user_id=user_id)),
            "redemption": Source(ListRedemptionsRequest(user_id=user_id)),
        },
        "rewards": {"order": Source(ListRebateOrdersRequest(user_id=user_id))},
    }
    chosen = [by_filter[query.only]] if query.only else by_filter.values()
    return {name: source for each in chosen for name, source in each.items()}


ENDPOINTS = timeline, undelivered
