"""What toggles refuse before any write: degraded calls, and users past their rate limit."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, NamedTuple, TypeVar

from cachetools import LRUCache
from redis.asyncio import Redis

from windfall.batching import Batcher
from windfall.dcc.declared import BAN, DEGRADE, LIMIT, Limit
from windfall.errors import Degraded, Outcome, RateLimited, WindfallError, unwrap
from windfall.runtime.service import App

C = TypeVar("C")
T = TypeVar("T")

MOST_WINDOWS = 200_000

# KEYS: a user's window. ARGV: calls now, the limit, the window's and the ban's milliseconds.
# Returns the calls so far, and the milliseconds left. A ban is a window made longer.
_COUNT = """
local calls, limit = tonumber(ARGV[1]), tonumber(ARGV[2])
local count = redis.call('INCRBY', KEYS[1], calls)
redis.call('PEXPIRE', KEYS[1], ARGV[3], 'NX')
if count > limit and count - calls <= limit then redis.call('PEXPIRE', KEYS[1], ARGV[4], 'GT') end
return {count, redis.call('PTTL', KEYS[1])}
"""


async def admitted(
    app: App,
    action: str,
    commands: list[C],
    run: Callable[[list[C]], Awaitable[Sequence[Outcome[T]]]],
    is_retry: Callable[[C], Awaitable[object]],
) -> list[Outcome[T]]:
    """Run the commands that may run. Each has a `user_id`, and a draw an `activity_id`."""
    if not app.toggles.texts:
        return list(await run(commands))
    refusals = await _refusals(app, action, commands)
    doubted = [place for place, refusal in enumerate(refusals) if refusal]
    for place, known in zip(
        doubted, await asyncio.gather(*(is_retry(commands[p]) for p in doubted)), strict=True
    ):
        refusals[place] = None if known else refusals[place]
    outcomes = iter(
        await run([each for each, refusal in zip(commands, refusals, strict=True) if not refusal])
    )
    return [refusal or next(outcomes) for refusal in refusals]


async def admit(app: App, action: str, command: object, is_retry: Callable[[], Awaitable[object]]) -> None:
    [refusal] = await _refusals(app, action, [command])
    if refusal and not await is_retry():
        raise refusal


async def _refusals(app: App, action: str, commands: Sequence[Any]) -> list[WindfallError | None]:
    if app.toggles[DEGRADE[action]]:
        return [Degraded(toggle=DEGRADE[action].key)] * len(commands)
    waits = [0] * len(commands)
    if limit := app.toggles[LIMIT[action]]:
        calls = [Window(action, each.user_id, limit, app.toggles[BAN]) for each in commands]
        waits = list(map(unwrap, await app.own(Limiter).counts.submit_all(calls, assured=True)))

    def refusal(command: Any, wait: int) -> WindfallError | None:
        if action == "draw" and app.toggles.degrades(command.activity_id):
            return Degraded(toggle=f"{DEGRADE[action].key}.{command.activity_id}")
        return RateLimited(action=action, retry_after_ms=wait) if wait else None

    return list(map(refusal, commands, waits))


class Window(NamedTuple):
    """It opens at a user's first call. A new limit starts new windows, which also lifts its bans."""

    action: str
    user_id: str
    limit: Limit
    ban_milliseconds: int


class Limiter:
    """Counts in Redis, for all replicas together, or in this process while Redis is away."""

    def __init__(self, app: App) -> None:
        self._gates, self._clock = app.gates, app.clock
        self._local: LRUCache[Window, tuple[int, int]] = LRUCache(MOST_WINDOWS)
        self.counts = Batcher(self._count)

    async def _count(self, calls: list[Window]) -> list[int]:
        """How many milliseconds each must wait, or 0."""
        new = Counter(calls)

        async def in_redis(redis: Redis) -> list[Any]:
            pipeline = redis.pipeline(transaction=False)
            for (action, user_id, limit, ban), count in new.items():
                key = self._gates.key(user_id.encode().hex(), f"limit:{action}:{limit[0]}/{limit[1]}/{ban}")
                pipeline.eval(_COUNT, 1, key, count, *limit, ban)
            return await pipeline.execute()

        counted = await self._gates.attempt(in_redis) or [self._count_here(*each) for each in new.items()]
        windows, waits = dict(zip(new, counted, strict=True)), []
        for call in calls:
            new[call] -= 1
            count, left = windows[call]
            waits.append(max(left, 1) if count - new[call] > call.limit.calls else 0)
        return waits

    def _count_here(self, window: Window, calls: int) -> tuple[int, int]:
        now = self._clock() // 1000
        before, ends = self._local.get(window, (0, 0))
        if ends <= now:
            before, ends = 0, now + window.limit.milliseconds
        if before <= window.limit.calls < before + calls:
            ends = max(ends, now + window.ban_milliseconds)
        self._local[window] = before + calls, ends
        return before + calls, ends - now
