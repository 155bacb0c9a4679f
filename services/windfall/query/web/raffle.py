"""The board's panels about what an activity gives: its odds, wins, stock and budgets."""

from collections.abc import Iterator, Mapping
from typing import Any
from zoneinfo import ZoneInfo

from windfall.api.award.v1.award_pb2 import Award
from windfall.api.strategy.v1.strategy_pb2 import GetOddsResponse, PrizeOdds
from windfall.query.cache import briefly_cached
from windfall.query.domain.records import RecordFilter, RecordKind
from windfall.query.index import index_of
from windfall.query.web.odds import guarantees, prize_odds, title_of
from windfall.runtime import App


async def read_raffle(app: App, activity_id: str) -> object:
    found = await app.peers.activity.get_activity(activity_id=activity_id)
    activity = found.activity
    odds = await app.peers.strategy.get_odds(
        strategy_id=activity.strategy_id, activity_id=activity_id, observe=True
    )
    zone = ZoneInfo(activity.timezone)
    stock = list(_prize_stock(odds, zone))
    others = {each.strategy_id for each in activity.segment_odds} - {activity.strategy_id}
    for strategy_id in sorted(others):
        for row in _prize_stock(await app.peers.strategy.get_odds(strategy_id=strategy_id), zone):
            if row["kind"] != "shared":
                stock.append(row | {"title": f"{row['title']} ({strategy_id})"})
            elif not any((each["kind"], each["title"]) == ("shared", row["title"]) for each in stock):
                stock.append(row)
    async for each in app.peers.activity.list_skus(activity_id=activity_id):
        if each.HasField("stock_left"):
            stock.append(_stock("SKU", each.sku.id, each.stock_left, each.sku.stock))
    if found.HasField("draw_cap_left"):
        stock.append(_stock("draw cap", "Draws", found.draw_cap_left, activity.draw_cap))
    return {
        "state": "open" if not odds.why_no_draws else "paused" if found.HasField("pause") else "not open",
        "why_no_draws": odds.why_no_draws,
        "strategy_id": activity.strategy_id,
        "version": odds.version,
        "ordinary_draws": odds.ordinary_draws,
        "odds": [_odds_row(prize, odds.total_weight) for prize in (*odds.prizes, *odds.consolations)],
        "stock": stock,
        **guarantees(odds),
    }


async def with_wins(app: App, activity_id: str, rows: list[Any], wins: Mapping[str, int]) -> list[Any]:
    """Fills in what the activity gave, and adds a row for each prize that the odds no longer list."""
    former = [
        _odds_row(PrizeOdds(prize_id=id, award=Award(title=await _last_title(app, activity_id, id))), 1)
        for id in sorted(wins.keys() - {row["prize_id"] for row in rows})
    ]
    return [row | {"won": wins.get(row["prize_id"], 0)} for row in (*rows, *former)]


async def read_budgets(app: App, campaign: str) -> object:
    budgets = []
    units = [each.unit async for each in app.peers.credit.list_budgets(campaign=campaign)] if campaign else []
    for unit in units:
        found = await app.peers.credit.get_budget(campaign=campaign, unit=unit)
        budgets.append(
            {"campaign": campaign, "unit": unit, "total": found.budget.total, "spent": found.spent}
        )
    return budgets


def _odds_row(prize: PrizeOdds, total_weight: int) -> dict[str, Any]:
    """`won` stays None while the index is down."""
    return prize_odds(prize) | {
        "share": prize.weight / total_weight,
        "picked": prize.observed.picked,
        "won": None,
    }


@briefly_cached
async def _last_title(app: App, activity_id: str, prize_id: str) -> str:
    record_filter = RecordFilter((RecordKind.DRAW,), activity_id=activity_id, prize_id=prize_id)
    return next((each.title for each in await index_of(app).search(record_filter, (), 1)), "") or prize_id


def _prize_stock(odds: GetOddsResponse, zone: ZoneInfo) -> Iterator[dict[str, Any]]:
    """Prizes of one award share one stock, and so do those that name the same."""
    limited = (prize for prize in odds.prizes if prize.HasField("stock"))
    for prize in {(each.stock_id, "" if each.stock_id else each.award.id): each for each in limited}.values():
        row = _stock(
            "shared" if prize.stock_id else "prize",
            prize.stock_id or title_of(prize),
            prize.stock_left,
            prize.stock,
        )
        row["available"] = prize.stock_available
        if prize.HasField("next_release_time"):
            row["next_release"] = f"{prize.next_release_time.ToDatetime(zone):%b %d %H:%M} {zone}"
        yield row


def _stock(kind: str, title: str, left: int, total: int) -> dict[str, Any]:
    """`available` is the part of `left` that has been released."""
    return {"kind": kind, "title": title, "left": left, "total": total, "available": left, "next_release": ""}
