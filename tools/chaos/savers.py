"""Users whose credit expires within seconds, as they spend it, get it back and pass it on."""

import asyncio
import time
from random import Random
from typing import Any

from chaos.caller import Caller, Fields, new_id, new_ids
from chaos.campaign import STARS
from chaos.routine import was_put

SAVERS = 10
LIFETIMES_SECONDS = (1, 2, 4)
GRANT, PACKET, SHARES = 30, 15, 3


class Savers:
    def __init__(self, caller: Caller) -> None:
        self._caller, self._call, self.history = caller, caller.call, caller.history

    async def use_or_lose(self, random: Random) -> None:
        await self._caller.operate("credit.PutUnit", was_put, unit={"id": STARS, "title": new_id(random)})
        user, friend = (f"saver-{number}" for number in random.sample(range(SAVERS), 2))
        await asyncio.gather(*(self._grant(random, user, seconds) for seconds in LIFETIMES_SECONDS))
        await asyncio.gather(
            self._spend(random, user, after_seconds=0),
            self._spend(random, user, after_seconds=random.uniform(0.5, 1.5)),  # as the first grant expires
            self._send_packet(random, user, friend),
        )

    async def _grant(self, random: Random, user: str, seconds: int) -> None:
        expires_at = time.time_ns() // 1000 + seconds * 10**6

        def record(_: Any) -> None:
            self._add(user, [expires_at] * GRANT, 1)

        expire_time = {"seconds": expires_at // 10**6, "nanos": expires_at % 10**6 * 1000}
        request = new_ids(random, user) | {"unit": STARS, "amount": GRANT, "expire_time": expire_time}
        await self._caller.call_and_record("credit.Grant", record, **request)

    async def _spend(self, random: Random, user: str, after_seconds: float) -> None:
        """Two Refunds follow, of which the second may bring back credit that has expired."""
        await asyncio.sleep(after_seconds)
        ids, amount, sent_at = new_ids(random, user), random.randint(3, 40), time.time_ns() // 1000
        if not (spend := await self._call("credit.Spend", **ids, unit=STARS, amount=amount)):
            return
        times = [part.expire_time.ToMicroseconds() for part in spend.expiring for _ in range(part.amount)]
        if len(times) != amount or min(times) <= sent_at:
            self.history.contradictions.append(("spent after its time, or with none", ids, str(spend)))
        self._add(user, times, -1)
        for _ in range(2):
            part = random.randint(1, amount // 2)
            request: Fields = {"spend_request_id": ids["request_id"], "amount": part}
            refund = await self._call("credit.Refund", **new_ids(random, user), **request)
            self.history.contradictions += [request] * (not refund or refund.amount != part)
            self._add(user, times[-part:], 1)  # what was taken last comes back first
            del times[-part:]
            await asyncio.sleep(random.random() / 2)

    async def _send_packet(self, random: Random, user: str, friend: str) -> None:
        """It moves credit between accounts, and must change none of its times."""
        size: Fields = {"unit": STARS, "total": PACKET, "count": SHARES}
        if not (
            sent := await self._call("redpacket.Send", request_id=new_id(random), sender_id=user, **size)
        ):
            return
        await self._call("redpacket.Grab", packet_id=sent.packet.id, user_id=user)
        if grab := await self._call("redpacket.Grab", packet_id=sent.packet.id, user_id=friend):
            self.history.add_credit(user, STARS, -grab.amount)
            self.history.add_credit(friend, STARS, grab.amount)
        await self._call("redpacket.ClosePacket", packet_id=sent.packet.id)

    def _add(self, user: str, times: list[int], sign: int) -> None:
        """`times` has the time of expiry of each star."""
        self.history.add_credit(user, STARS, sign * len(times))
        for expires_at in times:
            self.history.stars_by_time[expires_at] += sign
