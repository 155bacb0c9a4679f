"""AdminService's RPCs that list, replay and discard dead letters."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, get_args, get_type_hints

from windfall.api.admin.v1 import admin_pb2 as pb
from windfall.api.events.v1.events_pb2 import Envelope
from windfall.errors import NotFound, ReplayFailed, Transient
from windfall.events import Consumer
from windfall.rpc import Call, Fields, Page, timestamp
from windfall.runtime.admin.reports import RunningServices
from windfall.runtime.service import App
from windfall.store import Operator, Tx, log_action, metric_label
from windfall.store.schema import DeadLetter, dead_letters
from windfall.values import id_problem

log = logging.getLogger(__name__)

LETTERS_PER_READ = 64  # each can be as large as Kafka allows

_STATES = {
    state: pb.DeadLetterState.Value(f"DEAD_LETTER_STATE_{state.upper()}")
    for state in get_args(get_type_hints(DeadLetter)["state"])
}


@dataclass(frozen=True)
class DeadLetterAdmin:
    running: RunningServices
    consumers: Mapping[str, Consumer[App]]

    async def list_dead_letters(
        self, call: Call, request: pb.ListDeadLettersRequest
    ) -> pb.ListDeadLettersResponse:
        fields = Fields(request)
        _, app = self.running.named(fields)
        states = {number: state for state, number in _STATES.items()}
        where = [dead_letters.c.state == fields.choice("state", states)] if request.state else []
        rows, token = await Page(request).fetch(
            app.store.catalog,
            dead_letters,
            *where,
            order=["created_at", "id"],
            bytes_of=lambda row: len(row.envelope) + len(row.error),
            rows_per_read=LETTERS_PER_READ,
        )
        return pb.ListDeadLettersResponse(
            dead_letters=[_message(request, row) for row in rows], next_page_token=token
        )

    async def get_dead_letter(self, call: Call, request: pb.GetDeadLetterRequest) -> pb.GetDeadLetterResponse:
        return pb.GetDeadLetterResponse(dead_letter=_message(request, await self._find(request)))

    async def replay_dead_letter(
        self, call: Call, request: pb.ReplayDeadLetterRequest
    ) -> pb.ReplayDeadLetterResponse:
        actor, reason = call.operator(Fields(request), needs_reason=True)
        letter = await self._find(request)
        wanted = letter._replace(state="replayed", actor=actor, reason=reason)
        try:
            consumer, envelope = self.consumers[request.service], Envelope.FromString(letter.envelope)
            # Applying it would do nothing, and the audit would lose the write-off that explains its absence.
            if letter.state == "discarded" and await consumer.is_archived(envelope):
                raise ReplayFailed(id=letter.id, cause="it was discarded, and its campaign is archived")
            await consumer.apply([envelope])
        except (Transient, ReplayFailed):
            raise
        except Exception as fault:
            raise ReplayFailed(id=wanted.id, cause=repr(fault)) from None
        return pb.ReplayDeadLetterResponse(dead_letter=await self._resolve(request, wanted))

    async def discard_dead_letter(
        self, call: Call, request: pb.DiscardDeadLetterRequest
    ) -> pb.DiscardDeadLetterResponse:
        actor, reason = call.operator(Fields(request), needs_reason=True)
        wanted = (await self._find(request))._replace(state="discarded", actor=actor, reason=reason)
        return pb.DiscardDeadLetterResponse(dead_letter=await self._resolve(request, wanted))

    async def _find(self, request: Any) -> DeadLetter:
        fields = Fields(request)
        _, app = self.running.named(fields)
        letter = await app.store.catalog.get(dead_letters, (fields.id("dead_letter_id"),))
        if letter is None:
            raise NotFound(kind="dead letter", id=request.dead_letter_id)
        return letter

    async def _resolve(self, request: Any, wanted: DeadLetter) -> pb.DeadLetter:
        letter = await self.running.apps[request.service].store.catalog.write(
            _resolve_dead_letters, wanted, critical=True
        )
        log.info("%s's dead letter %s is %s, by %s", request.service, letter.id, letter.state, letter.actor)
        return _message(request, letter)


@metric_label("resolve")
def _resolve_dead_letters(tx: Tx, wanted: list[DeadLetter]) -> list[DeadLetter]:
    """Record that each was replayed or discarded. Replayed is final, as the event has had its effect."""
    tx.lock(dead_letters, [(each.id,) for each in wanted])

    def step(letter: DeadLetter) -> DeadLetter:
        stored = tx.one(dead_letters, (letter.id,))
        if stored.state in ("replayed", letter.state):
            return stored
        log_action(
            tx,
            Operator(letter.actor, letter.reason),
            "replay dead letter" if letter.state == "replayed" else "discard dead letter",
            letter.id,
            user_id=_user_of(stored),
            before={"state": stored.state},
            after={"state": letter.state},
        )
        resolved = stored._replace(state=letter.state, actor=letter.actor, reason=letter.reason)
        return tx.put(dead_letters, resolved._replace(resolved_at=tx.now))

    return list(map(step, wanted))


def _user_of(letter: DeadLetter) -> str:
    """The event's key, unless that is a company's or malformed."""
    key = Envelope.FromString(letter.envelope).key
    return "" if id_problem(key) else key


def _message(request: Any, letter: DeadLetter) -> pb.DeadLetter:
    return pb.DeadLetter(
        id=letter.id,
        service=request.service,
        envelope=Envelope.FromString(letter.envelope),
        error=letter.error,
        state=_STATES[letter.state],
        create_time=timestamp(letter.created_at),
        actor=letter.actor,
        reason=letter.reason,
        resolve_time=timestamp(letter.resolved_at),
    )
