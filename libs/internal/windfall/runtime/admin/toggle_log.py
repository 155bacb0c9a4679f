"""Copies the changes of toggles into the operators' log.

A toggle must work while SQL is down, so its change is first recorded beside it, in the same ZooKeeper
transaction or file. The copy follows as soon as it can.
"""

import asyncio
from collections.abc import Mapping

from windfall.runtime.admin.toggles import ToggleAdmin
from windfall.runtime.service import App
from windfall.store import Operator, Tx, View, log_action, metric_label
from windfall.store.operator_log import lock_log
from windfall.store.schema import operator_log
from windfall.toggles.live import ToggleChange

History = dict[str, list[ToggleChange]]

_SET, _UNSET = "set toggle", "unset toggle"


class ToggleLog:
    SERVICE = "credit"  # toggles belong to no service, and one log has to hold them

    def __init__(self, toggle_admin: ToggleAdmin, apps: Mapping[str, App]) -> None:
        self._toggles, self._source = toggle_admin.toggles, toggle_admin.source
        self._app = apps.get(self.SERVICE)
        self._copied_texts: object = None

    async def run_once(self) -> bool:
        """The worker. Each notice from the source makes new `texts`, even if they are equal to the old."""
        texts = self._toggles.texts
        if texts is not self._copied_texts and self._source and self._source.connected:
            await self.copy_changes()
            self._copied_texts = texts
        return False

    async def copy_changes(self) -> None:
        if self._app and self._source and (history := await asyncio.to_thread(self._source.history)):
            catalog = self._app.store.catalog
            if await catalog.read(lambda view: _unlogged(view, history)):
                await catalog.write(_log_changes, history, critical=True)


def _unlogged(view: View, history: History) -> list[tuple[str, ToggleChange, str | None]]:
    """Each key, its change and the value before that, the oldest first."""
    entry, moments = operator_log.c, {change.moment for changes in history.values() for change in changes}
    where = entry.created_at.in_(moments), entry.action.in_([_SET, _UNSET])
    logged = {
        (row.subject, row.created_at) for row in view.select(operator_log, *where, index=("created_at",))
    }
    unlogged = [
        (key, change, before)
        for key, changes in history.items()
        for change, before in zip(changes, [*(each.value for each in changes[1:]), None], strict=True)
        if change.value != before and (key, change.moment) not in logged
    ]
    return sorted(unlogged, key=lambda each: each[1].moment)


@metric_label("log_toggles")
def _log_changes(tx: Tx, histories: list[History]) -> list[None]:
    lock_log(tx)  # another replica may be copying the same changes
    for key, change, before in dict.fromkeys(
        each for history in histories for each in _unlogged(tx, history)
    ):
        log_action(
            tx,
            Operator(change.actor, change.reason),
            _UNSET if change.value is None else _SET,
            key,
            before={"value": before},
            after={"value": change.value},
            moment=change.moment,
        )
    return [None] * len(histories)
