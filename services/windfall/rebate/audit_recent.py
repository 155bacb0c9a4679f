"""The rows that the routine audit reads: new orders and takebacks, what those changed, and make-ups."""

from collections.abc import Iterator

from windfall.audit.excerpts import Rows, having, keys_in, stamped
from windfall.audit.shared import recent_freezes
from windfall.rebate.tables import (
    allowances,
    frozen_users,
    make_ups,
    orders,
    rebate_users,
    rewards,
    takebacks,
    task_progress,
    task_steps,
    usages,
)
from windfall.store import View
from windfall.values import Micros

_USER, _ORDER = ("user_id",), ("user_id", "order_id")


def recent_rows(view: View, since: Micros) -> Iterator[list[Rows]]:
    ordered, rewarded, asked = (stamped(table, "created_at", since) for table in (orders, rewards, takebacks))
    made_up, *tasks = (stamped(table, "updated_at", since) for table in (make_ups, task_steps, task_progress))
    yield [ordered, rewarded, asked, made_up, *tasks, Rows(allowances)]
    for keys in keys_in(view, made_up.by(*_USER)):
        yield [having(usages, _USER, keys)]
    for keys in keys_in(view, ordered.by(*_USER)):
        yield [having(rebate_users, _USER, keys)]
    for keys in keys_in(view, asked.by(*_ORDER)):
        yield [
            having(orders, ("user_id", "id"), keys),
            having(rewards, _ORDER, keys),
            having(usages, _USER, [key[:1] for key in keys]),
        ]
    yield [recent_freezes(frozen_users, since)]
