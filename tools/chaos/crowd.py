"""A stampede in large Batch calls. It gives a long run its size, which single calls would take hours to."""

import asyncio
from random import Random

from chaos.caller import USERS, Caller, Fields, new_ids
from chaos.campaign import SKU_DRAWS
from chaos.history import PLAYER_PREFIX
from chaos.players import Players

PER_BATCH = 500
GRABS_PER_DRAW = 8


async def stampede(caller: Caller, random: Random, grabs: int) -> None:
    """Users race for a rain with too few shares for them, while some of them use up a bundle of draws."""
    players = Players(caller)
    users = [f"{PLAYER_PREFIX}{number}" for number in random.sample(range(USERS), min(grabs, USERS))]
    drawing = users[: len(users) // (GRABS_PER_DRAW * SKU_DRAWS)]
    grants = [new_ids(random, user) for user in drawing]
    draws: list[Fields] = [new_ids(random, user) | {"activity_id": "wheel"} for user in drawing * SKU_DRAWS]

    async def grab() -> None:
        if not (rain_id := await players.open_packet(random, "", len(users) * 3 // 4, is_rain=True)):
            return
        for start in range(0, len(users), PER_BATCH):
            some = users[start : start + PER_BATCH]
            await players.grab_all([{"packet_id": rain_id, "user_id": user} for user in some])
        await caller.call("redpacket.ClosePacket", packet_id=rain_id)

    async def draw() -> None:
        await asyncio.gather(*map(players.grant_draws, grants))
        await players.draw_all(draws)

    await asyncio.gather(grab(), draw())
