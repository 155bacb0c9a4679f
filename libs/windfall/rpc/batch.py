from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

from google.protobuf.message import Message

from windfall.errors import Outcome, Refusal, WindfallError
from windfall.rpc.fields import Fields
from windfall.values import MAX_BATCH

C = TypeVar("C")
T = TypeVar("T")


async def run_batch(
    request: Message, parse: Callable[[Fields], C], run: Callable[[list[C]], Awaitable[Sequence[Outcome[T]]]]
) -> list[Outcome[T]]:
    """One outcome for each of a Batch call's `requests`. A malformed one fails alone."""
    parsed: list[Outcome[C]] = []
    for given in Fields(request).each("requests", least=1, most=MAX_BATCH):
        try:
            parsed.append(parse(given))
        except Refusal as refusal:
            parsed.append(refusal)
    outcomes = iter(await run([command for command in parsed if not isinstance(command, WindfallError)]))
    return [command if isinstance(command, WindfallError) else next(outcomes) for command in parsed]
