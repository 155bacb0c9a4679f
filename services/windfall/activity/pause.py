"""An operator's pause. It is kept beside the definition, so that no Put undoes it."""

from windfall.activity.domain.activity import Pause
from windfall.activity.tables import activities, pauses
from windfall.errors import NotFound, Outcome
from windfall.store import Tx


def pause(tx: Tx, wanted: list[Pause]) -> list[Outcome[tuple[Pause, bool]]]:
    tx.lock(activities.table, [(each.activity_id,) for each in wanted])
    return tx.each(wanted, _pause)


def resume(tx: Tx, activity_ids: list[str]) -> list[Outcome[bool]]:
    tx.lock(activities.table, [(each,) for each in activity_ids])
    return tx.each(activity_ids, _resume)


def _pause(tx: Tx, wanted: Pause) -> tuple[Pause, bool]:
    if known := _pause_of(tx, wanted.activity_id):
        return known, False
    return tx.put(pauses, wanted._replace(created_at=tx.now)), True


def _resume(tx: Tx, activity_id: str) -> bool:
    if paused := _pause_of(tx, activity_id) is not None:
        tx.delete(pauses, (activity_id,))
    return paused


def _pause_of(tx: Tx, activity_id: str) -> Pause | None:
    if tx.get(activities.table, (activity_id,)) is None:
        raise NotFound(kind="activity", id=activity_id)
    return tx.get(pauses, (activity_id,))
