"""A stampede in large Batch calls. It gives a long run its size, which single calls would take hours to."""

import asyncio
from random import Random

from chaos.caller import USERS, Caller, Fields
from chaos.history import PLAYER_PREFIX
from chaos.players import Players

PER_BATCH = 500


async def stampede(caller: Caller, random: Random, grabs: int) -> None:
    """Users race for a rain that has too few shares for them."""
    players = Players(caller)
    users = [f"{PLAYER_PREFIX}{number}" for number in random.sample(range(USERS), min(grabs, USERS))]
    if not (rain_id := await players.open_packet(random, "", len(users) * 3 // 4, is_rain=True)):
        return
    requests: list[Fields] = [{"packet_id": rain_id, "user_id": user} for user in users]
    batches = (requests[start : start + PER_BATCH] for start in range(0, len(requests), PER_BATCH))
    await asyncio.gather(*map(players.grab_all, batches))
    await caller.call("redpacket.ClosePacket", packet_id=rain_id)
