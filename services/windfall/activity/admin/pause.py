"""Pausing an activity. A pause is stored apart from the definition, so that no PutActivity undoes it."""

from windfall.activity.domain.activity import Pause
from windfall.activity.tables import activities, pauses
from windfall.errors import NotFound, Outcome
from windfall.store import Operator, Tx, log_action, metric_label


@metric_label("pause")
def add_pauses(tx: Tx, commands: list[tuple[Pause, Operator]]) -> list[Outcome[tuple[Pause, bool]]]:
    """Returns the pause in force for each, and whether it is new."""
    tx.lock(activities.table, [(pause.activity_id,) for pause, _ in commands])
    return tx.each(commands, lambda tx, command: _add_pause(tx, *command))


def _add_pause(tx: Tx, pause: Pause, operator: Operator) -> tuple[Pause, bool]:
    if existing := _find_pause(tx, pause.activity_id):
        return existing, False
    _log_pause(tx, operator, pause.activity_id, paused=True)
    return tx.put(pauses, pause._replace(created_at=tx.now)), True


@metric_label("resume")
def remove_pauses(tx: Tx, commands: list[tuple[str, Operator]]) -> list[Outcome[bool]]:
    """Returns whether each activity was paused."""
    tx.lock(activities.table, [(activity_id,) for activity_id, _ in commands])
    return tx.each(commands, lambda tx, command: _remove_pause(tx, *command))


def _remove_pause(tx: Tx, activity_id: str, operator: Operator) -> bool:
    if paused := _find_pause(tx, activity_id) is not None:
        tx.delete(pauses, (activity_id,))
        _log_pause(tx, operator, activity_id, paused=False)
    return paused


def _log_pause(tx: Tx, operator: Operator, activity_id: str, *, paused: bool) -> None:
    log_action(
        tx,
        operator,
        "pause activity" if paused else "resume activity",
        activity_id,
        campaign=tx.one(activities.table, (activity_id,)).campaign,
        before={"paused": not paused},
        after={"paused": paused},
    )


def _find_pause(tx: Tx, activity_id: str) -> Pause | None:
    if tx.get(activities.table, (activity_id,)) is None:
        raise NotFound(kind="activity", id=activity_id)
    return tx.get(pauses, (activity_id,))
