"""Redis proposes a share for each grab. SQL makes the decision, so Redis may be wrong or unavailable."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from redis.asyncio import Redis

from windfall.concurrency import Batcher
from windfall.redpacket.domain.packet import GrabCommand, Packet
from windfall.runtime import App
from windfall.toggles.declared import GATE_GRAB

MAX_PROPOSALS = 3000  # each takes two of the 8,000 values that Lua can unpack

# KEYS: the list of free shares. ARGV: the number of shares, and the packet's TTL in milliseconds.
_FILL = """
local count = tonumber(ARGV[1])
redis.call('DEL', KEYS[1])
for first = 0, count - 1, 1000 do
  local shares = {}
  for share = first, math.min(first + 1000, count) - 1 do
    shares[#shares + 1] = string.format('%d', share)
  end
  redis.call('RPUSH', KEYS[1], unpack(shares))
end
redis.call('PEXPIRE', KEYS[1], ARGV[2])
"""

# KEYS: the list of free shares, and the hash ("dealt") of the share proposed to each user.
# ARGV: the users. Returns a share for each, or nil if none is left or the user has had one.
# The hash expires ten minutes after its last new entry, which outlasts a caller's retries.
_PROPOSE = """
local earlier = redis.call('HMGET', KEYS[2], unpack(ARGV))
local shares, seen, new = {}, {}, {}
for place, user in ipairs(ARGV) do
  shares[place] = false
  if not (earlier[place] or seen[user]) then
    seen[user], new[#new + 1] = true, place
  end
end
local dealt = {}
for n, share in ipairs(#new > 0 and redis.call('LPOP', KEYS[1], #new) or {}) do
  shares[new[n]] = tonumber(share) or false
  dealt[2 * n - 1], dealt[2 * n] = ARGV[new[n]], share
end
if #dealt > 0 then
  redis.call('HSET', KEYS[2], unpack(dealt))
  redis.call('EXPIRE', KEYS[2], 600)
end
return shares
"""


class GrabGate:
    """A transaction's grabs share one round trip, with one script for each packet."""

    def __init__(self, app: App) -> None:
        self._gates, self._clock, self._toggles = app.gates, app.clock, app.toggles
        self._fills = Batcher(self._fill)

    @property
    def is_on(self) -> bool:
        return self._gates.available and self._toggles[GATE_GRAB]

    def keys(self, packet_id: str) -> tuple[str, str]:
        return self._gates.key(packet_id, "shares"), self._gates.key(packet_id, "dealt")

    async def fill(self, packet: Packet) -> None:
        if self.is_on:
            await self._fills.submit_all([packet])

    async def propose(self, commands: list[GrabCommand]) -> list[GrabCommand]:
        """The commands, with their proposed shares."""
        if not self.is_on:
            return commands
        users, asked = defaultdict(list), commands[:MAX_PROPOSALS]
        for command in asked:
            users[command.packet_id].append(command.user_id)
        if (replies := await self._run(_PROPOSE, users)) is None:
            return commands
        shares = dict(zip(users, map(iter, replies), strict=True))
        proposed = [
            GrabCommand(id, user_id, scope_id, segments, next(shares[id]))
            for id, user_id, scope_id, segments, _ in asked
        ]
        return proposed + commands[MAX_PROPOSALS:]

    async def _fill(self, packets: list[Packet]) -> list[None]:
        now = self._clock()
        await self._run(_FILL, {each.id: (each.shares, (each.expires_at - now) // 1000) for each in packets})
        return [None] * len(packets)

    async def _run(self, lua: str, arguments: Mapping[str, Sequence[str | int]]) -> list[Any] | None:
        async def run(redis: Redis) -> list[Any]:
            pipeline = redis.pipeline(transaction=False)
            for packet_id, own in arguments.items():
                # Not EVALSHA: a pipeline would spend a round trip on asking whether the script is loaded.
                pipeline.eval(lua, 2, *self.keys(packet_id), *own)
            return await pipeline.execute()

        return await self._gates.attempt(run)
