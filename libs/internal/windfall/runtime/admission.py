"""Admission control: before any write, toggles can refuse a degraded call or a rate-limited user."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, NamedTuple, TypeVar

from cachetools import LRUCache
from redis.asyncio import Redis

from windfall.concurrency import Batcher
from windfall.errors import Degraded, Outcome, Overloaded, RateLimited, WindfallError, unknown_outcome, unwrap
from windfall.runtime.service import App
from windfall.toggles.declared import BAN, DEGRADE, LIMIT, RateLimit

C = TypeVar("C")
T = TypeVar("T")

MAX_LOCAL_WINDOWS = 200_000

# KEYS: a user's window. ARGV: the new calls, the window's length in ms, and the ban's length in ms or 0.
# Returns the calls so far, and the ms left in the window. A ban extends the window, once.
_COUNT = """
local count = redis.call('HINCRBY', KEYS[1], 'calls', ARGV[1])
redis.call('PEXPIRE', KEYS[1], ARGV[2], 'NX')
if ARGV[3] ~= '0' and count > tonumber(ARGV[1]) and redis.call('HSETNX', KEYS[1], 'banned', 1) == 1 then
  redis.call('PEXPIRE', KEYS[1], ARGV[3], 'GT')
end
return {count, redis.call('PTTL', KEYS[1])}
"""


async def run_admitted(
    app: App,
    action: str,
    commands: list[C],
    run: Callable[[list[C]], Awaitable[Sequence[Outcome[T]]]],
    is_retry: Callable[[C], Awaitable[object]],
) -> list[Outcome[T]]:
    """Run the commands that the toggles allow. Each needs a `user_id`, and a draw an `activity_id`."""
    if not is_restricted(app, action):
        return await _run_checking_overloads(commands, run, is_retry)
    refusals = await _refusals(app, action, commands, is_retry)
    allowed = [each for each, refusal in zip(commands, refusals, strict=True) if not refusal]
    outcomes = iter(await _run_checking_overloads(allowed, run, is_retry))
    return [refusal or next(outcomes) for refusal in refusals]


def is_restricted(app: App, action: str) -> bool:
    """Whether a toggle could refuse the action. Each activity has a toggle of its own for its draws."""
    toggles = app.toggles
    return bool(toggles.texts and (action == "draw" or toggles[DEGRADE[action]] or toggles[LIMIT[action]]))


async def _run_checking_overloads(
    commands: list[C],
    run: Callable[[list[C]], Awaitable[Sequence[Outcome[T]]]],
    is_retry: Callable[[C], Awaitable[object]],
) -> list[Outcome[T]]:
    """A queue fills when a later step stalls, which is also when callers retry what they have begun."""
    outcomes = list(await run(commands))

    async def check(index: int, overload: Overloaded) -> None:
        try:
            if await is_retry(commands[index]):
                outcomes[index] = unknown_outcome(overload, "a retry")
        except WindfallError as error:
            outcomes[index] = error

    if shed := [check(index, each) for index, each in enumerate(outcomes) if isinstance(each, Overloaded)]:
        await asyncio.gather(*shed)
    return outcomes


async def admit(app: App, action: str, command: object, is_retry: Callable[[], Awaitable[object]]) -> None:
    """Raise if the toggles refuse this command."""
    if not is_restricted(app, action):
        return
    [refusal] = await _refusals(app, action, [command], lambda _: is_retry())
    if refusal:
        raise refusal


async def _refusals(
    app: App, action: str, commands: Sequence[Any], is_retry: Callable[[Any], Awaitable[object]]
) -> list[WindfallError | None]:
    limit, ban, limiter = app.toggles[LIMIT[action]], app.toggles[BAN], app.singleton(RateLimiter)
    refusals: list[WindfallError | None] = [
        degraded(app, action, each.activity_id if action == "draw" else "") for each in commands
    ]
    windows = {
        index: RateWindow(action, each.user_id, limit, ban)
        for index, each in enumerate(commands)
        if limit and not refusals[index]
    }
    for index, wait in zip(windows, await limiter.count(list(windows.values())), strict=True):
        refusals[index] = RateLimited(action=action, retry_after_ms=wait) if wait else None

    async def allow_if_retry(index: int) -> None:
        """A retry is let through, and starts no ban."""
        try:
            if await is_retry(commands[index]):
                refusals[index] = None
            elif ban and index in windows:
                [wait] = await limiter.count([windows[index]._replace(starts_ban=True)])
                refusals[index] = RateLimited(action=action, retry_after_ms=wait or 1)
        except WindfallError as error:
            refusals[index] = error

    if refused := [index for index, refusal in enumerate(refusals) if refusal]:
        await asyncio.gather(*map(allow_if_retry, refused))
    return refusals


def degraded(app: App, action: str, activity_id: str = "") -> Degraded | None:
    if app.toggles[DEGRADE[action]]:
        return Degraded(toggle=DEGRADE[action].key)
    if activity_id and app.toggles.is_activity_degraded(activity_id):
        return Degraded(toggle=f"{DEGRADE[action].key}.{activity_id}")
    return None


class RateWindow(NamedTuple):
    """One user's fixed window, which opens at their first call. Changing the limit starts new windows, and so
    lifts its bans."""

    action: str
    user_id: str
    limit: RateLimit
    ban_milliseconds: int
    starts_ban: bool = False


class RateLimiter:
    """Counts calls in Redis, across all replicas. While Redis is down, it counts in this process."""

    def __init__(self, app: App) -> None:
        self._gates, self._clock = app.gates, app.clock
        self._local: LRUCache[object, tuple[int, int, bool]] = LRUCache(MAX_LOCAL_WINDOWS)
        self._counts = Batcher(self._count)

    async def count(self, calls: list[RateWindow]) -> list[int]:
        """How many milliseconds each must wait, or 0."""
        return list(map(unwrap, await self._counts.submit_all(calls, critical=True)))

    async def _count(self, calls: list[RateWindow]) -> list[int]:
        new = Counter(calls)

        async def in_redis(redis: Redis) -> list[Any]:
            pipeline = redis.pipeline(transaction=False)
            for (action, user_id, limit, ban, starts_ban), count in new.items():
                key = self._gates.key(user_id.encode().hex(), f"limit:{action}:{limit[0]}/{limit[1]}/{ban}")
                pipeline.eval(_COUNT, 1, key, count, limit.milliseconds, ban * starts_ban)
            return await pipeline.execute()

        counted = await self._gates.attempt(in_redis) or [self._count_locally(*each) for each in new.items()]
        windows, waits = dict(zip(new, counted, strict=True)), []
        for call in calls:
            new[call] -= 1
            count, left = windows[call]
            waits.append(max(left, 1) if count - new[call] > call.limit.calls else 0)
        return waits

    def _count_locally(self, window: RateWindow, calls: int) -> tuple[int, int]:
        now = self._clock() // 1000
        before, ends, banned = self._local.get(window[:-1], (0, 0, False))
        if ends <= now:
            before, ends, banned = 0, now + window.limit.milliseconds, False
        if window.starts_ban and before and not banned:
            ends, banned = max(ends, now + window.ban_milliseconds), True
        self._local[window[:-1]] = before + calls, ends, banned
        return before + calls, ends - now
