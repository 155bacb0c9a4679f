"""Reading what a draw would meet now: the activity's state, the stock, the budget and the blacklist."""

import asyncio
import logging
from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

from windfall.allowances import Allowance
from windfall.allowances.budgets import catch_up_with_budgets
from windfall.api.strategy.v1 import strategy_pb2 as pb
from windfall.errors import Transient
from windfall.raffle.activities import strategy_ids
from windfall.raffle.domain.draws import MAX_COUNT, MAX_DRAW_NUMBER, Draw
from windfall.raffle.published import PublishedVersion
from windfall.rpc import Fields
from windfall.runtime import App
from windfall.store import View
from windfall.strategy.domain.availability import LAST_DAY, Outlook, StockLevel
from windfall.strategy.rolls.messages import parse_day, parse_rule_state
from windfall.strategy.tables import StockRow, allowances, blacklist, stock
from windfall.values import MAX_AMOUNT, Micros

log = logging.getLogger(__name__)

BUDGET_TIMEOUT_SECONDS = 1


class OddsQuery(NamedTuple):
    """The draw whose odds are wanted."""

    draw: Draw
    campaign: str
    why_no_draws: str = ""
    ordinary: bool = True  # no guarantee is due
    cap_left: int | None = None
    daily_limit: int = 0
    ends: Micros | None = None
    last_day: str = LAST_DAY


async def resolve_query(
    app: App, fields: Fields, strategy: pb.Strategy, published: PublishedVersion
) -> OddsQuery:
    if fields.has("next_draw"):
        given = fields.nested("next_draw")
        made, today = (given.number(name, 0, MAX_DRAW_NUMBER) for name in ("draws_made", "draws_today"))
        draw = Draw(
            "", given.optional_id("user_id"), made + 1, today, parse_rule_state(fields), day=parse_day(given)
        )
        campaign, why = given.optional_id("campaign"), given.text("why_no_draws")
        limit, ends = given.number("daily_limit", 0, MAX_COUNT), given.time("end_time")
        return OddsQuery(
            draw,
            campaign,
            why,
            False,
            _cap_left(given),
            limit,
            ends,
            parse_day(given, "last_day") or LAST_DAY,
        )

    unhindered = Draw("", "", 1, earlier_draws_today=MAX_COUNT)
    if activity_id := fields.optional_id("activity_id"):
        found = await app.peers.activity.get_activity(activity_id=activity_id)
        if strategy.id not in strategy_ids(found.activity):
            raise fields.invalid("activity_id", f"uses the strategy {found.activity.strategy_id!r}")
        activity, cap_left = found.activity, _cap_left(Fields(found))
        ends = Fields(activity).time("end_time")
        return OddsQuery(
            unhindered, activity.campaign, found.why_no_draws, True, cap_left, activity.daily_limit, ends
        )
    if strategy.campaign or not published.version.payouts:
        return OddsQuery(unhindered, strategy.campaign)
    # During an upgrade, an activity service of release 0.1.0 ignores the filter.
    activities = app.peers.activity.list_activities(strategy_id=strategy.id)
    campaigns = {each.campaign async for each in activities if strategy.id in strategy_ids(each)}
    return OddsQuery(unhindered, campaigns.pop() if len(campaigns) == 1 else "")


def _cap_left(fields: Fields) -> int | None:
    return fields.number("draw_cap_left", 0, MAX_AMOUNT) if fields.has("draw_cap_left") else None


async def read_outlook(
    app: App, published: PublishedVersion, query: OddsQuery, now: Micros
) -> tuple[Outlook, Mapping[str, StockRow]]:
    if query.campaign and published.version.payouts:
        await catch_up_with_budgets(app, app.store.catalog, allowances)
    rows, budgets, blacklisted = await app.store.catalog.read(partial(_read_limits, published, query))
    levels = {
        award_id: StockLevel(
            row.available(now) or 0, row.left, too_late=bool(query.ends and not row.available(query.ends - 1))
        )
        for award_id, row in rows.items()
        if row.left is not None
    }
    budget_left = {each.unit: await _budget_left(app, published, each) for each in budgets}
    return Outlook(published.version, query.draw._replace(blacklisted=blacklisted), levels, budget_left), rows


def _read_limits(
    published: PublishedVersion, query: OddsQuery, view: View
) -> tuple[dict[str, StockRow], list[Allowance], bool]:
    view.load(stock, published.stock_keys)
    counting = {key[1]: view.one(stock, key).counting_key for key in published.stock_keys}
    view.load(stock, counting.values())
    units = {payout.unit for payout in published.version.payouts.values() if query.campaign}
    budgets = [view.get(allowances, (query.campaign, unit)) for unit in units]
    user_id = query.draw.user_id
    return (
        {award_id: view.one(stock, key) for award_id, key in counting.items()},
        list(filter(None, budgets)),
        bool(user_id and view.get(blacklist, (published.strategy_id, user_id))),
    )


async def _budget_left(app: App, published: PublishedVersion, allowance: Allowance) -> int:
    """Like a draw, it asks the pool only when this service's own allowance can't tell."""
    payouts = [each for each in published.version.payouts.values() if each.unit == allowance.unit]
    if allowance.left >= max(each.max_amount for each in payouts):
        return allowance.left
    if allowance.revision and allowance.most < min(each.min_amount for each in payouts):
        return allowance.most
    try:
        async with asyncio.timeout(BUDGET_TIMEOUT_SECONDS):
            found = await app.peers.credit.get_budget(campaign=allowance.owner, unit=allowance.unit)
    except (Transient, TimeoutError) as error:  # a draw would wait for the pool, and the wheel need not
        log.warning("the odds use the last known budget of %s: %r", allowance.owner, error)
        return allowance.most
    return max(found.budget.total - found.spent, 0)
