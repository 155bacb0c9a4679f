"""Running writes again until their slices can answer them."""

from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple, TypeVar

from windfall.allowances.local import AllowanceExhausted
from windfall.concurrency import Batcher
from windfall.errors import Outcome, Unavailable, WindfallError
from windfall.store import Key

C = TypeVar("C")
T = TypeVar("T")

# At the very end of a total, holders can take the last of it from each other for a few rounds.
ROUNDS = 12


class RefillRequest(NamedTuple):
    key: Key
    holder: str
    amount: int


class Refiller:
    """Callers who run short together share one request to the pool."""

    def __init__(self, refill: Callable[[Key, str, int], Awaitable[object]]) -> None:
        self._refill = refill
        self._needs = Batcher(self._meet)

    async def run(
        self,
        commands: Sequence[C],
        write: Callable[[list[C]], Awaitable[list[Outcome[T]]]],
        holder: Callable[[C], str],
    ) -> list[Outcome[T]]:
        outcomes = await write(list(commands))
        for _ in range(ROUNDS):
            short = {
                place: each for place, each in enumerate(outcomes) if isinstance(each, AllowanceExhausted)
            }
            if not short:
                return outcomes
            needs = [
                RefillRequest(each.key, holder(commands[place]), each.amount) for place, each in short.items()
            ]
            met = await self._needs.submit_all(needs, critical=True)
            again = [place for place, failure in zip(short, met, strict=True) if not failure]
            retried = iter(await write([commands[place] for place in again]))
            for place, failure in zip(short, met, strict=True):
                outcomes[place] = failure or next(retried)
        return [Unavailable() if isinstance(each, AllowanceExhausted) else each for each in outcomes]

    async def _meet(self, needs: list[RefillRequest]) -> list[WindfallError | None]:
        totals: Counter[tuple[Key, str]] = Counter()
        for key, holder, amount in needs:
            totals[key, holder] += amount
        failures: dict[tuple[Key, str], WindfallError] = {}
        for (key, holder), amount in totals.items():
            try:
                await self._refill(key, holder, amount)
            except WindfallError as error:
                failures[key, holder] = error
        return [failures.get(need[:2]) for need in needs]
