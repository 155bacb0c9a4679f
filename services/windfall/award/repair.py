"""For `windfall repair` and `reindex`: award's past events, and the effects of those that it consumes."""

from collections.abc import Iterator
from itertools import chain

from windfall.api.activity.v1.events_pb2 import DrawFinished
from windfall.api.award.v1.events_pb2 import WinChanged
from windfall.award.domain.wins import Win, WinState
from windfall.award.events import WinEvent
from windfall.award.tables import grants, voids, wins
from windfall.award.wins.messages import award_granted_event, credit_awarded_event, public_win_message
from windfall.award.wins.packed import archived_wins, is_archived_draw
from windfall.concurrency import scatter
from windfall.runtime import PastEvent
from windfall.settings import Settings
from windfall.store import Database, Store, View


def past_events(view: View) -> Iterator[PastEvent]:
    """A win has an amount if it is a credit prize or was compensated. After that, it can only be voided."""
    for win in chain(view.scan(wins, wins.c.amount > 0), (win for win in archived_wins(view) if win.amount)):
        if win.state == WinState.COMPENSATED:
            yield _changed(win)
        yield PastEvent(win.user_id, credit_awarded_event(win), win.updated_at)
    for grant in view.scan(grants):
        yield PastEvent(grant.user_id, award_granted_event(grant), grant.created_at)
    voided = view.select(voids)
    view.load(wins, map(voids.key_of, voided))
    for void in voided:
        win = view.one(wins, voids.key_of(void))
        if void.previous_state == WinState.COMPENSATED:
            yield _changed(win._replace(state=void.previous_state, updated_at=void.previous_update))
        yield _changed(win)


def _changed(win: Win) -> PastEvent:
    return PastEvent(win.user_id, WinChanged(win=public_win_message(win)), win.updated_at)


async def are_applied(settings: Settings, store: Store, events: list[WinEvent]) -> list[bool]:
    found = await store.get_all(wins, [(event.user_id, event.draw_id) for event in events])

    async def are_archived(shard: Database, own: list[WinEvent]) -> list[bool]:
        return await shard.read(
            lambda view: [isinstance(event, DrawFinished) and is_archived_draw(view, event) for event in own]
        )

    archived = await scatter(events, lambda event: store.of(event.user_id), are_archived)
    return [win is not None or is_archived for win, is_archived in zip(found, archived, strict=True)]
