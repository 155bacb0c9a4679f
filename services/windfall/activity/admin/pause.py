"""Pausing an activity. A pause is stored apart from the definition, so that no PutActivity undoes it."""

from windfall.activity.domain.activity import Pause
from windfall.activity.tables import activities, pauses
from windfall.errors import NotFound, Outcome
from windfall.store import Tx, metric_label


@metric_label("pause")
def add_pauses(tx: Tx, batch: list[Pause]) -> list[Outcome[tuple[Pause, bool]]]:
    """Returns the pause in force for each, and whether it is new."""
    tx.lock(activities.table, [(each.activity_id,) for each in batch])
    return tx.each(batch, _add_pause)


def _add_pause(tx: Tx, pause: Pause) -> tuple[Pause, bool]:
    if existing := _find_pause(tx, pause.activity_id):
        return existing, False
    return tx.put(pauses, pause._replace(created_at=tx.now)), True


@metric_label("resume")
def remove_pauses(tx: Tx, activity_ids: list[str]) -> list[Outcome[bool]]:
    """Returns whether each activity was paused."""
    tx.lock(activities.table, [(each,) for each in activity_ids])
    return tx.each(activity_ids, _remove_pause)


def _remove_pause(tx: Tx, activity_id: str) -> bool:
    if paused := _find_pause(tx, activity_id) is not None:
        tx.delete(pauses, (activity_id,))
    return paused


def _find_pause(tx: Tx, activity_id: str) -> Pause | None:
    if tx.get(activities.table, (activity_id,)) is None:
        raise NotFound(kind="activity", id=activity_id)
    return tx.get(pauses, (activity_id,))
