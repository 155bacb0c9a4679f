"""Removing an erased user's text from the index and from the dead letters, and their wins from the feed."""

from contextlib import suppress
from functools import partial
from typing import Any

from google.protobuf.message import DecodeError, Message

from windfall.api.award.v1.events_pb2 import WinChanged
from windfall.api.events.v1.events_pb2 import Envelope
from windfall.api.redpacket.v1.events_pb2 import PacketOpened
from windfall.query.domain.records import RecordFilter, RecordKind, Removal
from windfall.query.index import index_of
from windfall.query.index.removals import add_removals
from windfall.runtime import App
from windfall.runtime.rewriting import rewrite_rows
from windfall.store import Key, Tx, View
from windfall.store.schema import DeadLetter, dead_letters
from windfall.values import MAX_BATCH, Micros, system_clock


async def erase_records(app: App, user_id: str, erased_at: Micros) -> None:
    await add_removals(app.store, [Removal(user_id, "", until=erased_at)])
    await _erase_greetings(app, user_id)

    def find_letters(view: View) -> list[Key]:
        return [(each.id,) for each in view.scan(dead_letters) if _without_text(user_id, each) != each]

    catalog = app.store.catalog
    await rewrite_rows(
        catalog, dead_letters, await catalog.read_snapshot(find_letters), partial(_erase_letter, user_id)
    )


async def _erase_greetings(app: App, user_id: str) -> None:
    index, sends = index_of(app), RecordFilter((RecordKind.SEND,), user_id=user_id)
    after: tuple[Any, ...] = ()
    while found := await index.search(sends, after, MAX_BATCH):
        await index.put([each._replace(title="", indexed_at=system_clock()) for each in found if each.title])
        after = found[-1].position


def _erase_letter(user_id: str, tx: Tx, letter: DeadLetter) -> None:
    tx.put(dead_letters, _without_text(user_id, letter))


def _without_text(user_id: str, letter: DeadLetter) -> DeadLetter:
    """Of all the events that a service consumes, only these two have free text."""
    envelope = Envelope.FromString(letter.envelope)
    with suppress(DecodeError):
        if envelope.type == PacketOpened.DESCRIPTOR.full_name:
            opened = PacketOpened.FromString(envelope.data)
            if opened.sender_id == user_id and opened.greeting:
                opened.greeting = ""
                return _with_event(letter, envelope, opened)
        elif envelope.type == WinChanged.DESCRIPTOR.full_name:
            changed = WinChanged.FromString(envelope.data)
            if changed.win.user_id == user_id and changed.win.last_error:
                changed.win.last_error = ""
                return _with_event(letter, envelope, changed)
    return letter


def _with_event(letter: DeadLetter, envelope: Envelope, event: Message) -> DeadLetter:
    envelope.data = event.SerializeToString()
    return letter._replace(
        envelope=envelope.SerializeToString(), error="(erased, as it could quote the event)"
    )
