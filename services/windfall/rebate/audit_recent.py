"""The rows that the routine audit reads: new orders and takebacks, and the orders that those took from."""

from collections.abc import Iterator

from windfall.audit.excerpts import Rows, having, keys_in, stamped
from windfall.audit.shared import recent_freezes
from windfall.rebate.tables import allowances, frozen_users, orders, rebate_users, rewards, takebacks, usages
from windfall.store import View
from windfall.values import Micros

_USER, _ORDER = ("user_id",), ("user_id", "order_id")


def recent_rows(view: View, since: Micros) -> Iterator[list[Rows]]:
    ordered, rewarded, asked = (stamped(table, "created_at", since) for table in (orders, rewards, takebacks))
    yield [ordered, rewarded, asked, Rows(allowances)]
    for keys in keys_in(view, ordered.by(*_USER)):
        yield [having(rebate_users, _USER, keys)]
    for keys in keys_in(view, asked.by(*_ORDER)):
        yield [
            having(orders, ("user_id", "id"), keys),
            having(rewards, _ORDER, keys),
            having(usages, _USER, [key[:1] for key in keys]),
        ]
    yield [recent_freezes(frozen_users, since)]
