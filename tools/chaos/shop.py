"""Players race for the shop's few units, while an operator changes its items and cancels orders."""

import asyncio
from functools import partial
from random import Random
from typing import Any

from chaos.caller import BACKOFF_SECONDS, Caller, Fields, new_id, new_ids, pick_user
from chaos.campaign import CODE_ITEM, CREDIT_ITEM, ITEMS, POINTS, STAMPS
from chaos.history import Redemption, Void
from chaos.players import Players
from chaos.routine import was_put

CODES_PER_TURN = 2  # fewer than the buyers want, so that the pool runs dry
MAX_POLLS = 150


class Shop:
    def __init__(self, caller: Caller, players: Players) -> None:
        self._caller, self._call, self.history = caller, caller.call, caller.history
        self._players = players
        self._opening: asyncio.Task[None] | None = None
        self._standing: list[str] = []  # the orders that nobody has yet cancelled

    async def trade(self, random: Random) -> None:
        await self._wait_until_open()
        codes = [new_id(random) for _ in range(CODES_PER_TURN)]
        await self._caller.operate(
            "award.AddCodes", lambda reply: bool(reply.added_count), award_id=CODE_ITEM, codes=codes
        )
        self.history.codes_for_sale += len(codes)
        eager = pick_user(random)  # their two orders may together pass the limit for each user
        await asyncio.gather(
            *(self.buy(random, user, "mug") for user in (eager, eager, pick_user(random))),
            *(self.buy(random, pick_user(random), id) for id in (CODE_ITEM, CODE_ITEM, CREDIT_ITEM)),
            self._put_item(random.choice(list(ITEMS)), title=new_id(random)),
            self._cancel(random),
        )
        await self._cancel(random)

    async def _wait_until_open(self) -> None:
        self._opening = self._opening or asyncio.create_task(self._open())
        await self._opening

    async def _open(self) -> None:
        """Stamps are kept in lots, but outlast the run."""
        unit = {"id": STAMPS, "expiry": {"after": {"seconds": 30 * 86_400}}}
        await asyncio.gather(
            self._caller.operate("credit.PutUnit", was_put, unit=unit),
            *(
                self._caller.operate("award.PutAward", was_put, award={"id": id, **item.terms})
                for id, item in ITEMS.items()
            ),
        )
        await asyncio.gather(*map(self._put_item, ITEMS))

    async def _put_item(self, id: str, title: str = "") -> None:
        limits: Fields = {"stock": ITEMS[id].stock, "purchase_limit": ITEMS[id].purchase_limit}
        if ITEMS[id].is_shared:
            stock = {"id": id, "title": title, "total": limits.pop("stock")}
            await self._caller.operate("strategy.PutStock", was_put, stock=stock)
            limits["stock_id"] = id
        item = {"id": id, "award_id": id, "title": title, "prices": _prices(id), **limits}
        await self._caller.operate("activity.PutItem", was_put, item=item)

    async def buy(self, random: Random, user: str, item_id: str = CREDIT_ITEM) -> None:
        """Some buyers lack stamps, or have too few for two orders, and must get their points back."""
        await self._wait_until_open()
        ids, quantity, prices = new_ids(random, user), random.randint(1, 2), ITEMS[item_id].prices
        await self._players.grant(ids, quantity * prices[POINTS])
        if STAMPS in prices and random.random() < 0.8:
            stamps = quantity * prices[STAMPS]
            if await self._call("credit.Grant", **new_ids(random, user), unit=STAMPS, amount=stamps):
                self.history.add_credit(user, STAMPS, stamps)
        request = ids | {"item_id": item_id, "quantity": quantity, "expected_prices": _prices(item_id)}
        await self._caller.call_and_record("activity.Redeem", partial(self._record, request), **request)

    def _record(self, request: Fields, reply: Any) -> None:
        user, item_id, quantity = request["user_id"], request["item_id"], request["quantity"]
        price = {unit: quantity * amount for unit, amount in ITEMS[item_id].prices.items()}
        if {each.unit: each.amount for each in reply.paid} != price or len(set(reply.draw_ids)) != quantity:
            self.history.contradictions.append((request, str(reply)))
        self.history.redemptions[reply.order_id] = Redemption(user, item_id, tuple(reply.draw_ids))
        for unit, amount in price.items():
            self.history.add_credit(user, unit, -amount)
        for draw_id in reply.draw_ids:
            self.history.bought[draw_id] = user, item_id, ITEMS[item_id].credit
            self.history.balances[user] += ITEMS[item_id].credit
        self._standing.append(reply.order_id)

    async def _cancel(self, random: Random) -> None:
        """Two operators cancel it at once."""
        if not self._standing:
            return
        order_id = self._standing.pop(random.randrange(len(self._standing)))
        order = self.history.redemptions[order_id]
        if not await self._wait_for_wins(order):
            self._standing.append(order_id)
            return
        request: Fields = {"user_id": order.user, "order_id": order_id, "reason": "a change of mind"}
        replies = await asyncio.gather(*(self._call("award.CancelRedemption", **request) for _ in "ab"))
        first, second = (
            {win.draw_id: win.void for win in each.wins if win.void.settled and win.restocked} if each else {}
            for each in replies
        )
        if first != second or first.keys() != set(order.draw_ids):
            self.history.contradictions.append(("two cancellations disagree", order_id))
            return
        self.history.cancelled_orders.add(order_id)
        for draw_id, void in first.items():
            self.history.expect_log_entries("void win", draw_id, 1)
            self.history.voids[draw_id] = Void(void.recovered + void.shortfall, restocked=True)
            self.history.record_takeback(draw_id, order.user, void.recovered, void.shortfall)
            for unit, amount in ITEMS[order.item_id].prices.items():
                self.history.add_credit(order.user, unit, amount)

    async def _wait_for_wins(self, order: Redemption) -> bool:
        """A cancellation that came before them would be retried for ever if their event were lost."""
        for _ in range(MAX_POLLS):
            if await self._call(
                "award.GetWin", counted=False, user_id=order.user, draw_id=order.draw_ids[-1]
            ):
                return True
            await asyncio.sleep(BACKOFF_SECONDS)
        return False


def _prices(item_id: str) -> list[Fields]:
    return [{"unit": unit, "amount": amount} for unit, amount in ITEMS[item_id].prices.items()]
