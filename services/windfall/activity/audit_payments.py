"""The audit's facts about what orders were paid and refunded, and about the wins that redemptions owe."""

from collections.abc import Iterator

from windfall.activity.domain.refunds import Refund
from windfall.activity.domain.sku_orders import SkuOrder
from windfall.activity.shop.messages import item_redeemed_events
from windfall.audit import Check, Fact
from windfall.audit.shared import CODES, LEDGER, RESTOCKS, WINS

EXCHANGES = Check("exchanges", "a buyer has each draw or item or else its price, and never both")


def payment_facts(order: SkuOrder, row: str) -> Iterator[Fact]:
    yield EXCHANGES.allows((order.id,), row, order.price if order.state == "cancelled" else 0)
    yield EXCHANGES.finds((order.id,), row, order.refunded)
    for position, (unit, amount) in enumerate(order.prices):
        purpose = order.user_id, order.operation, order.id, unit
        spend, refund = (*purpose, -amount), (*purpose, amount)
        match order.state:
            case "recorded":
                yield LEDGER.allows(spend, row)
            case "completed":
                yield LEDGER.expects(spend, row)
            case "cancelling":
                yield from (LEDGER.allows(spend, row), LEDGER.allows(refund, row))
            case "cancelled" if order.refunded and position <= order.extras_refunded:
                yield from (LEDGER.expects(spend, row), LEDGER.expects(refund, row))
        if order.revoked and order.operation == "redeem":
            yield EXCHANGES.expects((order.id, 1, unit, amount // order.quantity), row, order.revoked)
        elif order.revoked:
            yield EXCHANGES.expects(
                (order.id, order.revoked, unit, amount * order.revoked // (order.draws or order.quantity)),
                row,
            )


def redemption_facts(order: SkuOrder, row: str) -> Iterator[Fact]:
    for owed in item_redeemed_events(order):
        if order.state == "completed":
            yield WINS.expects_eventually(
                (order.user_id, owed.draw_id, owed.award.id, owed.amount), row, order.created_at
            )
        if owed.award.HasField("code") and order.state != "cancelled":
            yield CODES.allows((owed.draw_id, "taken"), row)


def refund_facts(refund: Refund, row: str) -> Iterator[Fact]:
    fact = LEDGER.expects if refund.tried_at is None else LEDGER.allows
    for unit, amount in refund.amounts:
        yield EXCHANGES.finds((refund.order_id, refund.draws, unit, amount), row)
        if amount:
            yield fact((refund.user_id, refund.operation, refund.order_id, unit, amount), row)
    if refund.win_id:
        yield RESTOCKS.finds((refund.win_id,), row)
