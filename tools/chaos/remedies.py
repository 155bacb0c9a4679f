"""What an operator does when something has gone wrong. Each remedy races with its user's own calls."""

import asyncio
from collections.abc import Awaitable, Callable
from random import Random

from chaos.caller import Caller, Fields, new_id, new_ids, pick_user
from chaos.campaign import SKU_DRAWS, SKU_PRICE
from chaos.history import Void
from chaos.players import Players
from chaos.shop import Shop

VOIDED_AWARDS = ("lamp", "points", "voucher")
# A call that has once gone unanswered ends only after the unfreeze, so the operator can't wait for them all.
MAX_FREEZE_SECONDS = 3


class Remedies:
    def __init__(self, caller: Caller, players: Players, shop: Shop) -> None:
        self._call, self._operate, self.history = caller.call, caller.operate, caller.history
        self._players, self._shop = players, shop

    async def freeze(self, random: Random) -> None:
        """One user keeps playing throughout. The others are met by the other callers' batches."""
        lamp, freezes = await self._grant(random, "lamp"), self.history.freezes
        user = lamp["user_id"]
        users = list(dict.fromkeys([user, *(pick_user(random) for _ in range(5))]))

        async def change(rpc: str) -> None:
            freezes.advance(users)
            reply = await self._operate(rpc, lambda _: len(users), request_id=new_id(random), user_ids=users)
            freezes.advance(users)
            self.history.contradictions += [(rpc, users)] * (not reply or reply.changed_count != len(users))

        playing = [asyncio.create_task(self._play(random, user, lamp, scenarios=2))]
        await change("credit.FreezeUsers")
        playing.append(asyncio.create_task(self._play(random, user, lamp)))
        await asyncio.wait(playing, timeout=MAX_FREEZE_SECONDS)
        await asyncio.gather(
            change("credit.UnfreezeUsers"), self._play(random, user, lamp, scenarios=2), *playing
        )
        await self._play(random, user, lamp, scenarios=2)

    async def _play(self, random: Random, user: str, lamp: Fields, scenarios: int | None = None) -> None:
        """Makes each kind of call that a freeze refuses, or some of them."""
        players = self._players
        choices: list[Callable[[], Awaitable[object]]] = [
            lambda: players.move_credit(random, user),
            lambda: players.send_packet(random, user),
            lambda: players.grab_newest(random, user),
            lambda: players.draw_one(random, user),
            lambda: players.buy_draws(random, user, "refundable"),
            lambda: self._shop.buy(random, user),
            lambda: players.earn_rebates(random, user),
            lambda: players.claim(random, lamp),
        ]
        await asyncio.gather(*(each() for each in random.sample(choices, scenarios or len(choices))))

    async def void_wins(self, random: Random) -> None:
        """A drawn win of each kind, and then one that was given by hand a moment ago."""
        for award_id in VOIDED_AWARDS:
            wins = self._players.wins[award_id]
            if wins:
                win = wins.pop(random.choice([0, -1]))
                if await self._call("award.GetWin", counted=False, **win):
                    await self._void(random, win, takes_stock=award_id == "lamp")
                else:  # its event is on its way
                    wins.append(win)
        await self._void(random, await self._grant(random, random.choice(VOIDED_AWARDS)), takes_stock=False)

    async def _void(self, random: Random, win: Fields, *, takes_stock: bool) -> None:
        """Two operators void it at once."""
        user, draw_id, restock = win["user_id"], win["draw_id"], random.random() < 0.6
        request: Fields = win | {"restock": restock, "reason": "cheating"}
        own_calls = self._players.draw_one if random.random() < 0.7 else self._players.move_credit
        first, second, _, _ = await asyncio.gather(
            self._call("award.VoidWin", **request, request_id=new_id(random)),
            self._call("award.VoidWin", **request, request_id=new_id(random)),
            self._players.deliver_if_unclaimed(random, win),
            own_calls(random, user),
        )
        if not (first and second and first.win.void.settled and first.win.void == second.win.void):
            self.history.contradictions.append(("two voids disagree", win))
            return
        void, restocked = first.win.void, restock and takes_stock
        self.history.expect_log_entries("void win", draw_id, 1)
        self.history.voids[draw_id] = Void(void.recovered + void.shortfall, restocked)
        self.history.record_takeback(draw_id, user, void.recovered, void.shortfall)
        self.history.contradictions += [("restocked", win)] * (first.win.restocked != restocked)

    async def _grant(self, random: Random, award_id: str, user: str = "") -> Fields:
        ids = new_ids(random, user)
        win = (await self._operate("award.GrantAward", **ids, award_id=award_id)).win
        self.history.grants[win.draw_id] = ids["user_id"], award_id, win.amount
        self.history.balances[ids["user_id"]] += win.amount
        return {"user_id": ids["user_id"], "draw_id": win.draw_id}

    async def claw_back(self, random: Random) -> None:
        """The second empties the account, so that a void leaves a shortfall, which a packet's return pays."""
        prize = await self._grant(random, "points")
        user = prize["user_id"]
        await self._players.send_packet(random, user)
        await asyncio.gather(self._claw_back(random, user, 30), self._players.move_credit(random, user))
        await self._claw_back(random, user, 100_000)
        await self._void(random, prize, takes_stock=False)

    async def _claw_back(self, random: Random, user: str, most: int) -> None:
        taken = await self._operate("credit.ClawBack", **new_ids(random, user), amount=most)
        self.history.balances[user] -= taken.amount
        if taken.amount > most or (taken.amount < most and taken.balance):
            self.history.contradictions.append((user, most, taken.amount, taken.balance))

    async def refund_exchange(self, random: Random) -> None:
        user = pick_user(random)
        if not (order := await self._players.buy_draws(random, user, "refundable")):
            return
        request = {"user_id": user, "order_id": order.order_id, "reason": "a mistake"}
        refund, _ = await asyncio.gather(
            self._call("activity.RefundExchange", **request),
            self._players.use_draws(new_ids(random, user) | {"activity_id": "wheel", "count": 7}),
        )
        self.history.expect_log_entries("refund exchange", order.order_id, int(bool(refund)))
        if refund:
            self.history.refunded_orders.add(order.order_id)
            self.history.draws_left[user] -= refund.draws
            self.history.balances[user] += SKU_PRICE * refund.draws // SKU_DRAWS

    async def resend_parcel(self, random: Random) -> None:
        """Its tracking is corrected, it is lost, and it is sent again as its winner changes the address."""
        lamp = await self._grant(random, "lamp")
        await self._players.claim(random, lamp)

        async def ship(*, correct: bool = False) -> bool:
            tracking = new_id(random)
            reply = await self._operate(
                "award.ShipWin", **lamp, request_id=tracking, tracking=tracking, correct=correct
            )
            return bool(reply)

        if await ship() and await ship(correct=True):  # unless its winner is frozen, or has been erased
            await self._operate("award.RetryDelivery", **lamp, request_id=new_id(random), resend=True)
            await asyncio.gather(ship(), self._players.claim(random, lamp))

    async def erase(self, random: Random) -> None:
        lamp = await self._grant(random, "lamp")
        user, old_claim = lamp["user_id"], await self._players.claim(random, lamp)
        if random.random() < 0.5:
            await self._operate("award.ShipWin", **lamp, request_id=new_id(random))
        other, earlier = await self._grant(random, "lamp", user), set(self.history.streets[user])
        await asyncio.gather(
            self._operate("credit.EraseUser", **new_ids(random, user)), self._players.claim(random, other)
        )
        self.history.erased_streets |= earlier
        if old_claim["request_id"] in earlier:  # a repeat must not bring it back
            await self._call("award.ClaimWin", **old_claim)
        # Looking only at the end would miss an erasure that is answered first, and finished later.
        street = (await self._call("award.GetWin", counted=False, **lamp)).win.address.street
        self.history.streets_seen_after_erasure |= {street} & earlier
