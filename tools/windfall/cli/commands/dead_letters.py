"""`windfall dead-letters`."""

from contextlib import suppress
from typing import Annotated, Any

import typer
from google.protobuf import descriptor_pool
from google.protobuf.message import DecodeError
from google.protobuf.message_factory import GetMessageClass

from windfall.api.activity.v1 import events_pb2 as _activity  # noqa: F401  # so that events can be shown
from windfall.api.admin.v1 import admin_pb2 as pb
from windfall.api.award.v1 import events_pb2 as _award  # noqa: F401
from windfall.api.credit.v1 import events_pb2 as _credit  # noqa: F401
from windfall.api.rebate.v1 import events_pb2 as _rebate  # noqa: F401
from windfall.api.redpacket.v1 import events_pb2 as _redpacket  # noqa: F401
from windfall.cli.connecting import connect
from windfall.cli.options import AsJson, Reason, Target
from windfall.cli.output import enum_word, moment, out, print_json, print_table, printable
from windfall.registry import CONSUMERS

Service = Annotated[str, typer.Argument(help=f"The consumer: {', '.join(CONSUMERS)}.")]
Id = Annotated[str, typer.Argument(help="The dead letter's id.")]

dead_letters = typer.Typer(no_args_is_help=True, help="List, show, replay and discard events that failed.")


@dead_letters.command("list")
def list_letters(
    target: Target,
    every: Annotated[bool, typer.Option("--all", help="Those replayed or discarded too.")] = False,
    as_json: AsJson = False,
) -> None:
    """List the dead letters that wait, the oldest first."""
    state = pb.DEAD_LETTER_STATE_UNSPECIFIED if every else pb.DEAD_LETTER_STATE_WAITING
    with connect(target) as client:
        found = [
            each for name in CONSUMERS for each in client.admin.list_dead_letters(service=name, state=state)
        ]
    if as_json:
        print_json(found)
    elif not found:
        out.print("There are none.")
    else:
        rows = [
            (
                letter.service,
                letter.id,
                letter.envelope.type.rpartition(".")[2],
                letter.envelope.key,
                moment(letter.create_time),
                _state(letter),
                letter.error,
            )
            for letter in found
        ]
        print_table(["service", "id", "event", "user", "failed", "state", "error"], rows)


@dead_letters.command()
def show(service: Service, id: Id, target: Target) -> None:
    """Print one as JSON, with its event decoded if it can be."""
    with connect(target) as client:
        letter = client.admin.get_dead_letter(service=service, dead_letter_id=id).dead_letter
    print_json(with_event(letter))


@dead_letters.command()
def replay(service: Service, id: Id, reason: Reason, target: Target, as_json: AsJson = False) -> None:
    """Apply its event again, once the cause is mended. It can never pay twice."""
    with connect(target) as client:
        reply = client.admin.replay_dead_letter(service=service, dead_letter_id=id, reason=reason)
    _print_resolved(reply.dead_letter, as_json)


@dead_letters.command()
def discard(service: Service, id: Id, reason: Reason, target: Target, as_json: AsJson = False) -> None:
    """Write its event off. The audit lists it from then on."""
    with connect(target) as client:
        reply = client.admin.discard_dead_letter(service=service, dead_letter_id=id, reason=reason)
    _print_resolved(reply.dead_letter, as_json)


def with_event(letter: pb.DeadLetter) -> dict[str, object]:
    event: Any = None
    with suppress(KeyError, DecodeError):
        kind = GetMessageClass(descriptor_pool.Default().FindMessageTypeByName(letter.envelope.type))
        event = kind.FromString(letter.envelope.data)
    return {"dead_letter": letter, "event": event}


def _print_resolved(letter: pb.DeadLetter, as_json: bool) -> None:
    if as_json:
        print_json(letter)
    else:
        out.print(printable(f"{letter.id} is {_state(letter)}."))


def _state(letter: pb.DeadLetter) -> str:
    state = enum_word(pb.DeadLetterState, letter.state)
    return f"{state}, by {letter.actor or 'someone'}: {letter.reason}" if letter.reason else state
