"""The audit checks of quota, draws, SKU stock and exchanges, and the facts that they compare."""

from collections.abc import Iterator

from windfall.activity.audit_days import overdrawn_days
from windfall.activity.audit_lotteries import entry_facts, lottery_facts
from windfall.activity.audit_payments import payment_facts, redemption_facts, refund_facts
from windfall.activity.domain.draws import DrawOrder
from windfall.activity.domain.quota import DailySpec, Quota
from windfall.activity.domain.refunds import Refund
from windfall.activity.domain.sku_orders import SkuOrder
from windfall.activity.draws.messages import results_of
from windfall.activity.draws.results import tally_key
from windfall.activity.events import REBATE_ORIGIN, REWARD_PREFIX
from windfall.activity.tables import (
    allowances,
    draw_caps,
    draw_orders,
    frozen_users,
    purchases,
    quotas,
    refunds,
    reservations,
    sku_orders,
    stock,
    tallies,
)
from windfall.audit import Check, Fact, row_name
from windfall.audit.excerpts import Excerpt
from windfall.audit.shared import PRIZE_STOCK, REBATED_SKUS, SHARED_STOCK, TAKEBACKS, WINS, freeze_facts
from windfall.store import View

QUOTA = Check("quota", "the quota left is the draws granted less the draws made, and never below zero")
DRAW_NUMBERS = Check("draw-numbers", "a user's draws are numbered from 1, with no gap and no repeat")
SKU_STOCK = Check("sku-stock", "a SKU's stock taken is its reservations, and is within its stock")
SKUS_ISSUED = Check("skus-issued", "limited SKUs issued are the stock taken", spans_databases=True)
DRAW_CAPS = Check(
    "draw-caps", "draws under a cap were taken from its slices, and are within it", spans_databases=True
)
PURCHASES = Check("purchases", "a user's count of purchases is their exchanges and redemptions that stand")
TALLIES = Check("tallies", "the observed odds are counted from the finished draws")

_LIFETIME_COUNTERS = ("used", "granted", "lasting_used", "day_cap", "month_cap", "settled_through")
_DAY_COUNTERS = ("day_lasting_used", "free_used", "today_used", "today_granted")


def audit(view: View) -> Iterator[Fact]:
    yield from _stock_facts(view)
    yield from _counter_facts(view)
    for quota in view.scan(quotas):
        yield from _quota_facts(quota, row_name(quotas, quota))
    if not isinstance(view, Excerpt):  # it replays each user's days from the first
        yield from (QUOTA.broken(rows, why) for rows, why in overdrawn_days(view))
    for draw_order in view.scan(draw_orders):
        yield from _draw_order_facts(draw_order, row_name(draw_orders, draw_order))
    for order in view.scan(sku_orders):
        yield from _sku_order_facts(order, row_name(sku_orders, order))
        if order.price:
            yield from payment_facts(order, row_name(sku_orders, order))
    for refund in view.scan(refunds):
        row = row_name(refunds, refund)
        yield from refund_facts(refund, row)
        if refund.limited or refund.stock_id:
            yield _units_taken(refund, refund.win_id, row, -1, is_certain=refund.tried_at is None)
    yield from lottery_facts(view)
    yield from freeze_facts(view, frozen_users)


def _counter_facts(view: View) -> Iterator[Fact]:
    for cap in view.scan(draw_caps.table):
        yield DRAW_CAPS.allows((cap.owner, "cap"), row_name(draw_caps.table, cap), cap.peak)
    for allowance in view.scan(allowances):
        yield DRAW_CAPS.expects((allowance.owner, "slices"), row_name(allowances, allowance), allowance.spent)
    for purchase in view.scan(purchases):
        yield PURCHASES.expects(purchases.key_of(purchase), row_name(purchases, purchase), purchase.bought)
    for tally in view.scan(tallies):
        yield TALLIES.expects(tally[:5], row_name(tallies, tally), tally.draws)


def _stock_facts(view: View) -> Iterator[Fact]:
    for each in view.scan(stock):
        yield SKU_STOCK.expects((each.sku_id,), row_name(stock, each), each.taken)
        if each.left is not None and each.left < 0:
            yield SKU_STOCK.broken(row_name(stock, each), "more was taken than there is")
    for reservation in view.scan(reservations):
        row, held = row_name(reservations, reservation), reservation.held
        yield SKU_STOCK.finds((reservation.sku_id,), row, held)
        yield SKUS_ISSUED.finds((reservation.sku_id, reservation.order_id), row, held)


def _quota_facts(quota: Quota, row: str) -> Iterator[Fact]:
    quota_key = quota.user_id, quota.activity_id
    for counter in _LIFETIME_COUNTERS:
        yield QUOTA.expects((*quota_key, counter), row, getattr(quota, counter))
    for counter in _DAY_COUNTERS:
        yield QUOTA.expects_in_period((*quota_key, counter, quota.day), row, getattr(quota, counter))
    yield QUOTA.expects_in_period((*quota_key, "month_used", quota.day[:7]), row, quota.month_used)
    left = quota.left(DailySpec())
    if min(left.today_only, left.day - left.today_only) < 0:
        yield QUOTA.broken(row, "more draws were made than it allows")
    # Each order must start where another ends. The quota supplies the two ends: 0, and the last number.
    yield DRAW_NUMBERS.finds((*quota_key, 0), row)
    yield DRAW_NUMBERS.expects((*quota_key, quota.used), row)


def _draw_order_facts(order: DrawOrder, row: str) -> Iterator[Fact]:
    yield QUOTA.finds((*order.quota_key, "used"), row, order.draws)
    lasting = order.draws - order.free - order.today_only
    yield QUOTA.finds((*order.quota_key, "lasting_used"), row, lasting)
    for counter, period, draws in (
        ("month_used", order.day[:7], lasting),
        ("day_lasting_used", order.day, lasting),
        ("free_used", order.day, order.free),
        ("today_used", order.day, order.today_only),
    ):
        if draws:
            yield QUOTA.finds_in_period((*order.quota_key, counter, period), row, draws)
    if order.capped:
        yield from (DRAW_CAPS.finds((order.activity_id, of), row, order.draws) for of in ("cap", "slices"))
    yield DRAW_NUMBERS.expects((*order.quota_key, order.first_number - 1), row)
    yield DRAW_NUMBERS.finds((*order.quota_key, order.last_number), row)
    if order.state != "finished":
        yield from (PRIZE_STOCK.allows((draw_id,), row, -1) for draw_id in order.draw_ids)
        return
    rolls = results_of(order).rolls
    yield QUOTA.finds((*order.quota_key, "settled_through"), row, len(rolls))
    for index, roll in enumerate(rolls):
        yield WINS.expects_eventually(
            (order.user_id, order.draw_id(index), roll.award.id, roll.amount), row, order.created_at
        )
        yield TALLIES.finds(tally_key(order, roll), row)
        if roll.decision.stock_taken:
            yield PRIZE_STOCK.finds((order.draw_id(index),), row)


def _units_taken(cause: SkuOrder | Refund, id: str, row: str, units: int, *, is_certain: bool) -> Fact:
    check = SHARED_STOCK if cause.stock_id else SKUS_ISSUED
    return (check.expects if is_certain else check.allows)((cause.stock_id or cause.sku_id, id), row, units)


def _sku_order_facts(order: SkuOrder, row: str) -> Iterator[Fact]:
    if order.limited or order.stock_id:
        units = order.quantity * (order.state != "cancelled")
        yield _units_taken(order, order.id, row, units, is_certain=order.state == "completed")
    stands = order.state in ("recorded", "completed")
    if order.operation == "exchange":
        yield PURCHASES.finds(order.purchases_key, row, int(stands))
    if order.operation == "redeem":
        yield PURCHASES.finds(order.purchases_key, row, order.quantity * stands - (order.revoked or 0))
        yield from redemption_facts(order, row)
        return
    if order.operation == "enter":
        yield from entry_facts(order, row)
        return
    if order.state != "completed":
        return
    kept = order.draws - (order.revoked or 0)
    if order.today_only:
        yield QUOTA.finds_in_period((*order.quota_key, "today_granted", order.day), row, kept)
    else:
        yield QUOTA.finds((*order.quota_key, "granted"), row, kept)
    yield QUOTA.finds((*order.quota_key, "day_cap"), row, order.per_day - order.revoked_per_day)
    yield QUOTA.finds((*order.quota_key, "month_cap"), row, order.per_month - order.revoked_per_month)
    if order.origin == REBATE_ORIGIN:
        reward_id = order.request_id.removeprefix(REWARD_PREFIX)
        yield REBATED_SKUS.finds((order.user_id, reward_id, order.sku_id), row)
        if order.revoked:
            yield TAKEBACKS.finds((order.user_id, reward_id), row, order.revoked)
