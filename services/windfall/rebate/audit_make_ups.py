"""The audit's checks of make-ups, against their payments, their check-ins and their limits."""

from collections.abc import Iterator

from windfall.audit import Check, Fact, row_name
from windfall.audit.shared import LEDGER
from windfall.rebate.domain.make_ups import MAKE_UPS
from windfall.rebate.domain.orders import RebateOrder
from windfall.rebate.tables import make_ups, usages
from windfall.store import View

MADE_UP_DAYS = Check(
    "make-ups", "a day that was made up was paid for once, within the limit, and the reverse"
)


def make_up_facts(view: View) -> Iterator[Fact]:
    for each in view.scan(make_ups):
        row, is_completed = row_name(make_ups, each), each.state == "completed"
        yield MADE_UP_DAYS.expects((each.user_id, each.behavior, each.day, each.id), row, int(is_completed))
        yield MADE_UP_DAYS.finds((each.user_id, each.rebate_id, each.span), row, int(each.state != "refused"))
        if each.number > each.allowed:
            yield MADE_UP_DAYS.broken(row, "it is past the limit")
        if each.price and each.state != "refused":
            payment = each.user_id, "make_up", each.id, each.unit, -each.price
            yield LEDGER.expects(payment, row) if is_completed else LEDGER.allows(payment, row)
    for usage in view.scan(usages, usages.c.unit == MAKE_UPS):
        yield MADE_UP_DAYS.expects(
            (usage.user_id, usage.rebate_id, usage.span), row_name(usages, usage), usage.used
        )


def made_up_order_fact(order: RebateOrder, row: str) -> Fact:
    return MADE_UP_DAYS.finds((order.user_id, order.behavior, order.day, order.id), row)
