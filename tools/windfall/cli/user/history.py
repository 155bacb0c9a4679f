"""One user's records from every service, with each draw joined to its win and its ledger entry."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice

from windfall.api.activity.v1.activity_pb2 import ActivityQuota, DrawRecord, Redemption, SkuOrder
from windfall.api.activity.v1.lottery_pb2 import LotteryEntry
from windfall.api.admin.v1.admin_pb2 import Footprint
from windfall.api.award.v1.award_pb2 import Win, WinState
from windfall.api.credit.v1.credit_pb2 import Balance, Entry, FrozenUser
from windfall.api.rebate.v1.rebate_pb2 import RebateOrder, TaskProgress
from windfall.api.strategy.v1.strategy_pb2 import BlacklistEntry
from windfall.cli.output import warn
from windfall.client import Client
from windfall.errors import NotFound, WindfallError
from windfall.registry import REPORTING
from windfall.values import MAX_BATCH
from windfall.values.win_ids import has_draw

_UNDELIVERED = ("PENDING", "FAILED", "UNCLAIMED", "CLAIMED", "EXPIRED")


@dataclass(frozen=True)
class DrawDetails:
    draw: DrawRecord
    win: Win | None
    entry: Entry | None


@dataclass(frozen=True)
class UserHistory:
    user_id: str
    request_id: str = ""
    footprints: list[Footprint] = field(default_factory=list)
    balances: list[Balance] = field(default_factory=list)
    quotas: list[ActivityQuota] = field(default_factory=list)
    orders: list[RebateOrder] = field(default_factory=list)
    skus: list[SkuOrder] = field(default_factory=list)
    draws: list[DrawDetails] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)  # all but those that are shown with their draws
    undelivered: list[Win] = field(default_factory=list)  # all of them, whatever the limit
    blacklists: list[BlacklistEntry] | None = field(default_factory=list)  # None if they can't be read
    frozen: FrozenUser | None = None
    redemptions: list[Redemption] = field(default_factory=list)
    lotteries: list[LotteryEntry] = field(default_factory=list)
    tasks: list[TaskProgress] = field(default_factory=list)  # those that they have begun


def recent_history(client: Client, user_id: str, limit: int) -> UserHistory:
    quotas = list(client.activity.list_quotas(user_id=user_id))
    others = (
        entry for entry in client.credit.list_entries(user_id=user_id) if not _is_paid_for_a_draw(entry)
    )
    orders = list(islice(client.rebate.list_rebate_orders(user_id=user_id), limit))
    check_ins = (
        each for each in client.rebate.list_rebate_orders(user_id=user_id, page_size=MAX_BATCH) if each.streak
    )
    return UserHistory(
        user_id,
        balances=list(client.credit.list_balances(user_id=user_id)),
        quotas=quotas,
        orders=orders + [each for each in islice(check_ins, 1) if each not in orders],
        skus=list(islice(client.activity.list_sku_orders(user_id=user_id), limit)),
        draws=add_details(client, user_id, latest_draws(client, user_id, quotas, limit)),
        entries=list(islice(others, limit)),
        tasks=begun_tasks(client, user_id),
        undelivered=undelivered_wins(client, user_id),
        blacklists=_blacklists(client, user_id),
        frozen=next(client.credit.list_frozen_users(user_id=user_id), None),
        redemptions=list(islice(client.activity.list_redemptions(user_id=user_id), limit)),
        lotteries=list(client.activity.list_lottery_entries(user_id=user_id, page_size=MAX_BATCH)),
    )


def request_history(client: Client, user_id: str, request_id: str) -> UserHistory:
    found = {
        service: client.admin.find_request(service=service, user_id=user_id, request_id=request_id).footprints
        for service in REPORTING
    }
    footprints = [each for records in found.values() for each in records]
    ids = {id for each in footprints for id in each.ids}
    win_ids = [id for each in footprints if each.rpc == "Draw" or each in found["award"] for id in each.ids]
    draw_ids = [id for id in win_ids if has_draw(id)]
    orders = client.rebate.list_rebate_orders(user_id=user_id) if found["rebate"] else ()
    request_orders = [order for order in orders if order.id in ids]
    if any(each.rpc in ("ReportBehavior", "MakeUpCheckIn") for each in footprints):
        ids |= {reward.award.draw_id or reward.id for order in request_orders for reward in order.rewards}
    entries = client.credit.list_entries(user_id=user_id, page_size=MAX_BATCH) if ids - set(draw_ids) else ()
    return UserHistory(
        user_id,
        request_id,
        footprints,
        orders=request_orders,
        skus=[order for order in client.activity.list_sku_orders(user_id=user_id) if order.id in ids],
        redemptions=[
            redemption
            for each in footprints
            if each.rpc == "Redeem"
            for redemption in client.activity.list_redemptions(user_id=user_id, order_id=each.ids[0])
        ],
        draws=add_details(client, user_id, (client.activity.get_draw(draw_id=id).draw for id in draw_ids)),
        entries=[entry for entry in entries if {entry.id, entry.source.id} & (ids - set(draw_ids))],
    )


def latest_draws(client: Client, user_id: str, quotas: list[ActivityQuota], limit: int) -> list[DrawRecord]:
    draws = [
        draw
        for each in quotas
        for draw in islice(client.activity.list_draws(user_id=user_id, activity_id=each.activity_id), limit)
    ]
    draws.sort(key=lambda draw: (draw.draw_time.ToMicroseconds(), draw.result.draw_number), reverse=True)
    return draws[:limit]


def begun_tasks(client: Client, user_id: str) -> list[TaskProgress]:
    listed = client.rebate.list_tasks(user_id=user_id, all_segments=True, page_size=MAX_BATCH)
    return [task for task in listed if task.progress]


def _is_paid_for_a_draw(entry: Entry) -> bool:
    return entry.source.kind == "prize" and has_draw(entry.source.id)


def undelivered_wins(client: Client, user_id: str, limit: int | None = None) -> list[Win]:
    """The newest first. The limit is for each state."""
    states = (WinState.Value(f"WIN_STATE_{name}") for name in _UNDELIVERED)
    wins = {  # by id, because a win can move to another state between two calls
        win.draw_id: hide_code(win)
        for state in states
        for win in islice(
            client.award.list_wins(user_id=user_id, state=state, page_size=limit or MAX_BATCH), limit
        )
    }
    return sorted(
        wins.values(), key=lambda win: (win.draw_time.ToMicroseconds(), win.draw_number), reverse=True
    )


def _blacklists(client: Client, user_id: str) -> list[BlacklistEntry] | None:
    """Nothing else here needs the strategy service, so the rest is still shown if it is down or refuses."""
    try:
        return list(client.strategy.list_blacklist_entries(user_id=user_id))
    except WindfallError as error:
        warn(f"the blacklists could not be read: {error}")
        return None


def add_details(client: Client, user_id: str, draws: Iterable[DrawRecord]) -> list[DrawDetails]:
    by_id = {draw.result.draw_id: draw for draw in draws}
    paid = client.credit.list_entries(user_id=user_id, source_ids=by_id) if by_id else ()
    entries = {entry.source.id: entry for entry in paid if entry.origin == "windfall.award"}
    return [DrawDetails(draw, _win(client, user_id, id), entries.get(id)) for id, draw in by_id.items()]


def _win(client: Client, user_id: str, draw_id: str) -> Win | None:
    try:
        return hide_code(client.award.get_win(user_id=user_id, draw_id=draw_id).win)
    except NotFound:
        return None


def hide_code(win: Win) -> Win:
    win.code = "hidden" if win.code else ""  # whoever sees a code can redeem it
    return win
