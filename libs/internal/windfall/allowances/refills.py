"""Retrying the writes whose allowance ran out, after asking the pool for more."""

from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple, TypeVar

from windfall.allowances.local import AllowanceExhausted
from windfall.concurrency import Batcher
from windfall.errors import Outcome, Unavailable, WindfallError
from windfall.store import Key

C = TypeVar("C")
T = TypeVar("T")

# When a total is nearly used up, holders can take the rest from each other for a few rounds.
MAX_ROUNDS = 12


class RefillRequest(NamedTuple):
    key: Key
    holder: str
    amount: int


class Refiller:
    """Concurrent writes that exhaust the same allowance share one request to the pool."""

    def __init__(self, refill: Callable[[Key, str, int], Awaitable[object]]) -> None:
        self._refill = refill
        self._batcher = Batcher(self._request_refills)

    async def run(
        self,
        commands: Sequence[C],
        write: Callable[[list[C]], Awaitable[list[Outcome[T]]]],
        holder: Callable[[C], str],
    ) -> list[Outcome[T]]:
        outcomes = await write(list(commands))
        for _ in range(MAX_ROUNDS):
            exhausted = {
                index: each for index, each in enumerate(outcomes) if isinstance(each, AllowanceExhausted)
            }
            if not exhausted:
                return outcomes
            requests = [
                RefillRequest(each.key, holder(commands[index]), each.amount)
                for index, each in exhausted.items()
            ]
            failures = await self._batcher.submit_all(requests, critical=True)
            refilled = [index for index, failure in zip(exhausted, failures, strict=True) if not failure]
            retried = iter(await write([commands[index] for index in refilled]))
            for index, failure in zip(exhausted, failures, strict=True):
                outcomes[index] = failure or next(retried)
        return [Unavailable() if isinstance(each, AllowanceExhausted) else each for each in outcomes]

    async def _request_refills(self, requests: list[RefillRequest]) -> list[WindfallError | None]:
        totals: Counter[tuple[Key, str]] = Counter()
        for key, holder, amount in requests:
            totals[key, holder] += amount
        failures: dict[tuple[Key, str], WindfallError] = {}
        for (key, holder), amount in totals.items():
            try:
                await self._refill(key, holder, amount)
            except WindfallError as error:
                failures[key, holder] = error
        return [failures.get(request[:2]) for request in requests]
