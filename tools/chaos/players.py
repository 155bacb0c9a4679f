"""What players do, and the shop and the warehouse that serve them."""

import asyncio
from collections import defaultdict
from random import Random
from typing import Any

from chaos.caller import BACKOFF_SECONDS, Caller, Fields, new_id, new_ids, pick_user
from chaos.campaign import SKU_DRAWS, SKU_PRICE
from windfall.api.rebate.v1.rebate_pb2 import REWARD_STATE_DELIVERED, REWARD_STATE_PENDING

PER_BATCH = 40


class Players:
    """A scenario that takes a `user` picks one by default. A remedy names one, to race with their calls."""

    def __init__(self, caller: Caller) -> None:
        self._caller, self._call, self.history = caller, caller.call, caller.history
        self.wins: dict[str, list[Fields]] = defaultdict(list)  # by award: those that nobody has yet voided
        self._open_packets: list[str] = []
        self._lamps: list[Fields] = []  # physical prizes that have been won, and not yet claimed
        self._counted_rewards: set[str] = set()

    async def grant(self, ids: Fields, amount: int) -> None:
        if await self._call("credit.Grant", **ids, amount=amount):
            self.history.balances[ids["user_id"]] += amount

    async def move_credit(self, random: Random, user: str = "") -> None:
        ids = new_ids(random, user)
        await self.grant(ids, random.randint(1, 500))
        if await self._call("credit.Spend", **ids, amount=(spent := random.randint(1, 600))):
            self.history.balances[ids["user_id"]] -= spent
        else:
            spent = 0
        if random.random() < 0.5:
            await self._refund(random, ids, spent)

    async def _refund(self, random: Random, ids: Fields, spent: int) -> None:
        """Either one Refund of it all, or two of parts, which race and may together ask for too much."""
        requests = [ids]
        if self.history.is_upgraded and spent and random.random() < 0.5:
            requests = [
                ids | {"request_id": new_id(random), "amount": random.randint(1, spent)} for _ in "ab"
            ]
        refunds = await asyncio.gather(
            *(self._call("credit.Refund", **each, spend_request_id=ids["request_id"]) for each in requests)
        )
        given = [refund.amount for refund in refunds if refund]
        self.history.balances[ids["user_id"]] += sum(given)
        asked = [each.get("amount", spent) for each in requests]
        if given not in ([asked] if sum(asked) <= spent else [asked[:1], asked[1:]]):
            self.history.contradictions.append((ids, spent, asked, given))

    async def send_packet(self, random: Random, user: str = "") -> None:
        is_rain = random.random() < 0.2 or not self.history.calls["redpacket.PutRain"]
        if packet_id := await self.open_packet(random, user, random.choice([3, 20, 300]), is_rain=is_rain):
            self._open_packets.append(packet_id)
        if len(self._open_packets) > 12:
            await self._call("redpacket.ClosePacket", packet_id=self._open_packets.pop(0))

    async def open_packet(self, random: Random, user: str, shares: int, *, is_rain: bool) -> str:
        """Returns its id, unless it was refused."""
        ids = new_ids(random, user)
        user = ids["user_id"]
        size: Fields = {"total": 5 * shares, "count": shares}
        await self.grant(ids, size["total"])
        if is_rain:
            packet_id = f"rain-{ids['request_id']}"
            sent = await self._call("redpacket.PutRain", rain={"id": packet_id, "funder_id": user, **size})
        else:
            ttl = {"seconds": random.choice([2, 3600])}
            sent = await self._call(
                "redpacket.Send", request_id=ids["request_id"], sender_id=user, ttl=ttl, **size
            )
            packet_id = sent and sent.packet.id
        if not sent:
            return ""
        self.history.record_packet(packet_id, user, size["total"], shares)
        return packet_id

    async def close_packets(self) -> None:
        await asyncio.gather(
            *(self._call("redpacket.ClosePacket", packet_id=id) for id in self._open_packets)
        )

    async def grab(self, random: Random) -> None:
        if not self._open_packets:
            await self.send_packet(random)
            return
        requests: list[Fields] = [
            {"packet_id": random.choice(self._open_packets), "user_id": pick_user(random)}
            for _ in range(PER_BATCH)
        ]
        await self.grab_one(**requests[0])
        await self.grab_all(requests)

    async def grab_all(self, requests: list[Fields]) -> None:
        for request, answer in await self._caller.batch("redpacket.BatchGrab", requests):
            self.history.record_grab(request["packet_id"], request["user_id"], answer.amount)

    async def grab_one(self, packet_id: str, user_id: str) -> None:
        if answer := await self._call("redpacket.Grab", packet_id=packet_id, user_id=user_id):
            self.history.record_grab(packet_id, user_id, answer.amount)

    async def grab_newest(self, random: Random, user: str) -> None:
        for packet_id in self._open_packets[-1:]:
            await self.grab_one(packet_id, user)

    async def draw(self, random: Random) -> None:
        single = await self.draw_one(random)
        eligible = [
            user
            for user in (pick_user(random) for _ in range(20 * PER_BATCH))
            if self.history.draws_left[user] > 0
        ]
        others: list[Fields] = [
            new_ids(random, user) | {"activity_id": "wheel"} for user in dict.fromkeys(eligible[:PER_BATCH])
        ]
        for request, answer in await self._caller.batch("activity.BatchDraw", [single, *others]):
            self._record_draws(request["user_id"], answer)

    async def draw_one(self, random: Random, user: str = "") -> Fields:
        """Gives the user draws, and uses some. Returns the Draw's request."""
        ids = new_ids(random, user)
        if await self._call("activity.GrantDraws", **ids, sku_id="given"):
            self.history.draws_left[ids["user_id"]] += SKU_DRAWS
        request = ids | {"activity_id": "wheel", "count": random.randint(1, 3)}
        await self.use_draws(request)
        return request

    async def use_draws(self, request: Fields) -> int:
        """Returns how many it used."""
        if not (answer := await self._call("activity.Draw", **request)):
            return 0
        self._record_draws(request["user_id"], answer)
        return len(answer.results)

    def _record_draws(self, user: str, answer: Any) -> None:
        for result in answer.results:
            if self.history.record_draw(result.draw_id, user, result.award_id, result.amount):
                win = {"user_id": user, "draw_id": result.draw_id}
                self.wins[result.award_id].append(win)
                self._lamps += [win] * (result.award_id == "lamp")

    async def buy_draws(self, random: Random, user: str = "", sku_id: str = "bought") -> Any:
        ids = new_ids(random, user)
        await self.grant(ids, SKU_PRICE if user else random.choice([1, SKU_PRICE, SKU_PRICE]))
        if order := await self._call("activity.Exchange", **ids, sku_id=sku_id):
            self.history.balances[ids["user_id"]] -= SKU_PRICE
            self.history.draws_left[ids["user_id"]] += SKU_DRAWS
        return order

    async def earn_rebates(self, random: Random, user: str = "") -> None:
        ids = new_ids(random, user)
        user, reverse_first = ids["user_id"], random.random() < 0.2
        reversal = ids | {"report_request_id": ids["request_id"], "amount": random.choice([None, 40])}
        may_be_written_off = not self.history.is_upgraded
        for rpc, fields in [
            ("rebate.CheckIn", {"user_id": user}),
            *[("rebate.ReverseBehavior", reversal)] * reverse_first,
            ("rebate.ReportBehavior", ids | {"behavior": "paid", "amount": 100}),
            *[("rebate.ReverseBehavior", reversal)] * (not reverse_first and random.random() < 0.4),
        ]:
            reply = await self._call_until_settled(rpc, fields)
            for reward in getattr(reply, "rewards", ()):
                if reward.state == REWARD_STATE_DELIVERED and reward.id not in self._counted_rewards:
                    self._counted_rewards.add(reward.id)
                    self.history.balances[user] += reward.credit.amount
                    self.history.from_budget += reward.credit.amount
                    self.history.draws_left[user] += SKU_DRAWS * reward.HasField("sku")
            for each in getattr(reply, "takebacks", ()):
                if each.sku_id:
                    self.history.draws_left[user] -= each.recovered
                else:
                    self.history.record_takeback(
                        each.id, user, each.recovered, each.shortfall, may_be_written_off=may_be_written_off
                    )

    async def _call_until_settled(self, rpc: str, fields: Fields) -> Any:
        reply = await self._call(rpc, **fields)
        while any(each.state == REWARD_STATE_PENDING for each in getattr(reply, "rewards", ())) or not all(
            each.settled for each in getattr(reply, "takebacks", ())
        ):
            await asyncio.sleep(BACKOFF_SECONDS)
            same_day = {"expected_day": reply.day} if rpc.endswith("CheckIn") else {}
            reply = await self._call(rpc, counted=False, **fields | same_day)
        return reply

    async def claim(self, random: Random, win: Fields) -> Fields:
        """Each address is unique, so that one which outlives its erasure shows. Returns the request."""
        street = new_id(random)
        request: Fields = win | {"request_id": street, "address": {"recipient": "A", "street": street}}
        if await self._call("award.ClaimWin", **request):
            self.history.streets[win["user_id"]].add(street)
        return request

    async def deliver_prize(self, random: Random, win: Fields | None = None) -> None:
        win = win or (
            self._lamps.pop(0) if self._lamps else {"user_id": pick_user(random), "draw_id": "none"}
        )
        ids, operate = win | {"request_id": new_id(random)}, self._caller.operate
        await self.claim(random, win)
        await operate("award.RetryDelivery", **ids, resend=random.random() < 0.5)
        shipped, paid = await asyncio.gather(
            operate("award.ShipWin", **ids), operate("award.CompensateWin", **ids, amount=100)
        )
        self.history.balances[win["user_id"]] += 100 * bool(paid)
        self.history.compensations[win["draw_id"]] += 100 * bool(paid)
        self.history.contradictions += [win] * bool(shipped and paid)

    async def deliver_if_unclaimed(self, random: Random, win: Fields) -> None:
        if win in self._lamps:
            self._lamps.remove(win)
            await self.deliver_prize(random, win)
