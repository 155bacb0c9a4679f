"""A seeded mix of every writing RPC. Each request is sent again until it has an answer."""

import asyncio
import uuid
from random import Random

from google.protobuf.message_factory import GetMessageClass

from chaos.campaign import DEFINED
from chaos.history import PLAYER
from driver.descriptors import METHODS
from windfall.api.rebate.v1.rebate_pb2 import REWARD_STATE_DELIVERED, REWARD_STATE_PENDING
from windfall.client import AsyncClient
from windfall.errors import Refusal, WindfallError
from windfall.wire import from_error_message

USERS, PER_BATCH = 3000, 40


class Players:
    def __init__(self, target, history, seed, callers):
        self._target, self.history, self._seed, self._callers = target, history, seed, callers
        self._stopped = False
        self._open, self._lamps, self._rewards = [], [], set()
        history.limits = DEFINED["limits"]

    def stop(self):
        self._stopped = True

    async def play(self):
        stories = {
            self.cash: 4,
            self.send: 2,
            self.grab: 6,
            self.draw: 6,
            self.earn: 4,
            self.buy: 1,
            self.deliver: 1,
        }
        async with AsyncClient(self._target, origin="chaos", timeout=4, attempts=1) as self._client:

            async def caller(number):
                random = Random(f"{self._seed}-{number}")
                await (self.operate if number == 0 else list(stories)[number % len(stories)])(random)
                while not self._stopped:
                    await (
                        self.operate if number == 0 else random.choices(list(stories), stories.values())[0]
                    )(random)

            await asyncio.gather(*map(caller, range(self._callers)))
            await asyncio.gather(*(self.call("redpacket.ClosePacket", packet_id=id) for id in self._open))

    async def call(self, rpc, counted=True, **fields):
        """The response, or None for a refusal."""
        method = METHODS[rpc]
        request = GetMessageClass(method.input_type)(**fields)
        while True:
            try:
                response = await self._client.credit.transport.send(method, request)
            except Refusal:
                response = None
            except WindfallError as error:
                self.history.retry(rpc, error)
                await asyncio.sleep(0.2)  # a client's backoff
                continue
            self.history.calls[rpc] += 1
            self.history.successes[rpc] += response is not None
            self._count(response, counted)
            return response

    async def batch(self, rpc, requests):
        """Each request with its response, for those that were not refused."""
        done = []
        while requests:
            results, asked, requests = (
                (await self.call(rpc, counted=False, requests=requests)).results,
                requests,
                [],
            )
            for request, result in zip(asked, results, strict=True):
                error = from_error_message(result.error) if result.HasField("error") else None
                if error and not isinstance(error, Refusal):
                    self.history.retry(rpc, error)
                    requests.append(request)
                else:
                    self._count(None if error else result.response)
                    done += [] if error else [(request, result.response)]
            await asyncio.sleep(0.2 * bool(requests))
        return done

    def _count(self, response, counted=True):
        self.history.answered += counted
        self.history.succeeded += counted and response is not None

    async def cash(self, random):
        named, amount = _named(random), random.randint(1, 500)
        user = named["user_id"]
        if await self.call("credit.Grant", **named, amount=amount):
            self.history.balances[user] += amount
        if await self.call("credit.Spend", **named, amount=(amount := random.randint(1, 600))):
            self.history.balances[user] -= amount
        if random.random() < 0.5 and (
            refund := await self.call("credit.Refund", **named, spend_request_id=named["request_id"])
        ):
            self.history.balances[user] += refund.amount

    async def send(self, random):
        named, shares = _named(random), random.choice([3, 20, 300])
        user, terms = named["user_id"], {"total": 5 * shares, "count": shares}
        await self.call("credit.Grant", **named, amount=terms["total"])
        self.history.balances[user] += terms["total"]
        if random.random() < 0.2 or not self.history.calls["redpacket.PutRain"]:
            packet_id = f"rain-{named['request_id']}"
            sent = await self.call("redpacket.PutRain", rain={"id": packet_id, "funder_id": user, **terms})
        else:
            life = {"seconds": random.choice([2, 3600])}
            sent = await self.call(
                "redpacket.Send", request_id=named["request_id"], sender_id=user, ttl=life, **terms
            )
            packet_id = sent and sent.packet.id
        if sent:
            self.history.balances[user] -= terms["total"]
            self.history.packets[packet_id] = user, terms["total"], shares
            self._open.append(packet_id)
        if len(self._open) > 12:
            await self.call("redpacket.ClosePacket", packet_id=self._open.pop(0))

    async def grab(self, random):
        if not self._open:
            return await self.send(random)
        hands = [{"packet_id": random.choice(self._open), "user_id": _user(random)} for _ in range(PER_BATCH)]
        answers = [
            (hands[0], await self.call("redpacket.Grab", **hands[0])),
            *await self.batch("redpacket.BatchGrab", hands),
        ]
        for hand, answer in answers:
            won, user = self.history.grabs[hand["packet_id"]], hand["user_id"]
            if answer.amount and user not in won:
                won[user] = answer.amount
                self.history.balances[user] += answer.amount
            elif won.get(user, 0) != answer.amount:
                self.history.contradictions.append(hand)
        return None

    async def draw(self, random):
        named = _named(random)
        if await self.call("activity.GrantDraws", **named, sku_id="given"):
            self.history.draws_left[named["user_id"]] += 30
        own = named | {"activity_id": "wheel", "count": random.randint(1, 3)}
        able = [
            user
            for user in (_user(random) for _ in range(20 * PER_BATCH))
            if self.history.draws_left[user] > 0
        ]
        others = [
            _named(random) | {"user_id": user, "activity_id": "wheel"}
            for user in dict.fromkeys(able[:PER_BATCH])
        ]
        answers = [
            (own, await self.call("activity.Draw", **own)),
            *await self.batch("activity.BatchDraw", [own, *others]),
        ]
        for request, result in (
            (request, result) for request, answer in answers if answer for result in answer.results
        ):
            user, told = request["user_id"], (request["user_id"], result.award_id, result.amount)
            if result.draw_id not in self.history.draws:
                self.history.draws[result.draw_id] = told
                self.history.draws_left[user] -= 1
                self.history.balances[user] += result.amount
                self.history.from_budget += result.amount
                self._lamps += [{"user_id": user, "draw_id": result.draw_id}] * (result.award_id == "lamp")
            elif self.history.draws[result.draw_id] != told:
                self.history.contradictions.append(result.draw_id)

    async def buy(self, random):
        named = _named(random)
        await self.call("credit.Grant", **named, amount=(amount := random.choice([1, 50, 50])))
        self.history.balances[named["user_id"]] += amount
        if await self.call("activity.Exchange", **named, sku_id="bought"):
            self.history.balances[named["user_id"]] -= 50
            self.history.draws_left[named["user_id"]] += 30

    async def earn(self, random):
        named = _named(random)
        user, early = named["user_id"], random.random() < 0.2
        back = named | {"report_request_id": named["request_id"], "amount": random.choice([None, 40])}
        for rpc, fields in [
            ("rebate.CheckIn", {"user_id": user}),
            *[("rebate.ReverseBehavior", back)] * early,
            ("rebate.ReportBehavior", named | {"behavior": "paid", "amount": 100}),
            *[("rebate.ReverseBehavior", back)] * (not early and random.random() < 0.4),
        ]:
            reply = await self.call(rpc, **fields)
            while any(
                each.state == REWARD_STATE_PENDING for each in getattr(reply, "rewards", ())
            ) or not all(each.settled for each in getattr(reply, "takebacks", ())):
                await asyncio.sleep(0.2)
                reply = await self.call(
                    rpc,
                    counted=False,
                    **fields | ({"expected_day": reply.day} if rpc.endswith("CheckIn") else {}),
                )
            for reward in getattr(reply, "rewards", ()):
                if reward.state == REWARD_STATE_DELIVERED and reward.id not in self._rewards:
                    self._rewards.add(reward.id)
                    self.history.balances[user] += reward.credit.amount
                    self.history.from_budget += reward.credit.amount
                    self.history.draws_left[user] += 30 * reward.HasField("sku")
            for each in getattr(reply, "takebacks", ()):
                (self.history.draws_left if each.sku_id else self.history.balances)[user] -= each.recovered

    async def deliver(self, random):
        win = self._lamps.pop(0) if self._lamps else {"user_id": _user(random), "draw_id": "none"}
        named = win | {"request_id": _named(random)["request_id"]}
        await self.call("award.ClaimWin", **named, address={"recipient": "A", "street": "B"})
        await self.call("award.RetryDelivery", **named)
        shipping, paying = (
            self.call("award.ShipWin", **named),
            self.call("award.CompensateWin", **named, amount=100),
        )
        shipped, paid = await asyncio.gather(shipping, paying)
        self.history.balances[win["user_id"]] += 100 * bool(paid)
        self.history.contradictions += [win] * bool(shipped and paid)

    async def operate(self, random):
        """What an operator does while the campaign runs."""
        version, wheel = (
            (await self.call("strategy.GetStrategy", counted=False, strategy_id="wheel")).version,
            {"strategy_id": "wheel"},
        )
        letter = {"service": "credit", "dead_letter_id": "none", "reason": "there should be none"}
        for rpc, fields in [
            (
                "award.AddCodes",
                {"award_id": "voucher", "codes": [_named(random)["request_id"] for _ in range(30)]},
            ),
            ("award.PutAward", {"award": DEFINED["award"] | {"title": str(version)}}),
            ("strategy.PutStrategy", {"strategy": DEFINED["strategy"]}),
            ("strategy.RetireVersion", wheel | {"version": version + 1}),
            ("strategy.RevealSeed", wheel | {"version": max(version - 1, 1)}),
            (
                "strategy.UpdateBlacklist",
                wheel | {random.choice(["add_user_ids", "remove_user_ids"]): [_user(random)]},
            ),
            ("activity.PutActivity", {"activity": DEFINED["activity"]}),
            (
                "activity.PauseActivity",
                {"activity_id": "probe-never"} if random.random() < 0.9 else {"activity_id": "wheel"},
            ),
            ("activity.ResumeActivity", {"activity_id": "wheel"}),
            ("rebate.PutRebate", {"rebate": DEFINED["rebate"]}),
            ("credit.PutBudget", {"budget": DEFINED["budget"]}),
            ("admin.SetToggle", {"key": "gate.grab", "value": "off"}),
            ("admin.UnsetToggle", {"key": "gate.grab"}),
            ("admin.ReplayDeadLetter", letter),
            ("admin.DiscardDeadLetter", letter),
        ]:
            await self.call(rpc, **fields)
            await asyncio.sleep(0.1)


def _user(random):
    return f"{PLAYER}{random.randrange(USERS)}"


def _named(random):
    return {"request_id": uuid.UUID(int=random.getrandbits(128)).hex, "user_id": _user(random)}
