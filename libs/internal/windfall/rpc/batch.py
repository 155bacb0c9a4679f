"""Batch RPCs, in which each request has its own outcome."""

from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

from google.protobuf.message import Message

from windfall.errors import Outcome, Refusal, WindfallError
from windfall.fields import Fields
from windfall.values import MAX_BATCH
from windfall.wire import to_error_message

C = TypeVar("C")
T = TypeVar("T")
M = TypeVar("M")


async def run_batch(
    request: Message, parse: Callable[[Fields], C], run: Callable[[list[C]], Awaitable[Sequence[Outcome[T]]]]
) -> list[Outcome[T]]:
    """One outcome for each of a Batch call's `requests`. A malformed one fails alone."""
    parsed: list[Outcome[C]] = []
    for fields in Fields(request).each("requests", min_items=1, max_items=MAX_BATCH):
        try:
            parsed.append(parse(fields))
        except Refusal as refusal:
            parsed.append(refusal)
    outcomes = iter(await run([command for command in parsed if not isinstance(command, WindfallError)]))
    return [command if isinstance(command, WindfallError) else next(outcomes) for command in parsed]


def batch_result_message(kind: Callable[..., M], respond: Callable[[T], Message], outcome: Outcome[T]) -> M:
    """Make one of a Batch response's `results`."""
    if isinstance(outcome, WindfallError):
        return kind(error=to_error_message(outcome))
    return kind(response=respond(outcome))
