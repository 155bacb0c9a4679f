"""Users buy tickets while an operator closes a lottery and draws it, or cancels it."""

import asyncio
from random import Random
from typing import Any

from chaos.caller import Caller, Fields, new_id
from chaos.routine import was_put

AWARD, PRIZE, PRICE, FUNDS = "lottery-prize", 7, 10, 100
BUYERS, GUESTS = 4, 3
TIERS = {"first": 1, "second": 1}  # the guests alone fill these, and leave one to replace a winner


class Lotteries:
    """Its users are its own, and nobody freezes them."""

    def __init__(self, caller: Caller) -> None:
        self._call, self._operate, self.history = caller.call, caller.operate, caller.history

    async def draw_one_and_cancel_one(self, random: Random) -> None:
        await self._operate("award.PutAward", was_put, award={"id": AWARD, "credit": {"min": PRIZE}})
        await asyncio.gather(self._draw_one(random), self._cancel_one(random))

    async def _draw_one(self, random: Random) -> None:
        lottery_id = await self._put(random)
        tickets = {_new_user(random): 1 for _ in range(GUESTS)}
        for user in tickets:  # one at a time, as each database logs its own part of an import
            await self._operate(
                "activity.ImportEntrants",
                lambda reply: int(reply.changed_count),
                lottery_id=lottery_id,
                entrants=[{"user_id": user}],
            )
        closed, entries = await self._enter_during(random, lottery_id, "activity.CloseLottery")
        for each in entries:
            tickets[each.entrant.user_id] = each.entrant.tickets
            self.history.lottery_balances[each.entrant.user_id] -= each.entrant.tickets * PRICE
        if (closed.status.entrant_count, closed.status.ticket_count) != (len(tickets), sum(tickets.values())):
            self.history.contradictions.append((f"the entrants are {tickets}", str(closed)))
        for tier_id in reversed(TIERS):
            await self._operate("activity.DrawLottery", lottery_id=lottery_id, tier_ids=[tier_id])
        winners = list((await self._call("activity.ListLotteryWinners", lottery_id=lottery_id)).winners)
        absent = winners.pop(random.randrange(len(winners)))
        request = {"lottery_id": lottery_id, "user_id": absent.user_id}
        replaced = await self._operate("activity.ReplaceWinner", bool, "replace winner", **request)
        self.history.replaced_wins.add(absent.draw_id)
        holders = [each.user_id for each in (*winners, replaced.replacement)]
        if len({absent.user_id, *holders} & tickets.keys()) != sum(TIERS.values()) + 1:
            self.history.contradictions.append((f"{holders} hold the prizes", str(replaced)))
        self.history.lottery_balances.update(dict.fromkeys(holders, PRIZE))

    async def _cancel_one(self, random: Random) -> None:
        _, entries = await self._enter_during(random, await self._put(random), "activity.CancelLottery")
        self.history.refunded_orders.update(each.order_id for each in entries)

    async def _put(self, random: Random) -> str:
        lottery_id = f"lottery-{new_id(random)}"
        tiers = [{"id": id, "award_id": AWARD, "winners": count} for id, count in TIERS.items()]
        lottery = {"id": lottery_id, "tiers": tiers, "prices": [{"amount": PRICE}], "max_tickets": 3}
        await self._operate("activity.PutLottery", was_put, lottery=lottery)
        return lottery_id

    async def _enter_during(self, random: Random, lottery_id: str, rpc: str) -> tuple[Any, list[Any]]:
        """Returns the answer to the operator's call, and the entries that got in before it."""
        requests: list[Fields] = []
        for _ in range(BUYERS):
            ids: Fields = {"request_id": new_id(random), "user_id": _new_user(random)}
            await self._call("credit.Grant", **ids, amount=FUNDS)
            self.history.lottery_balances[ids["user_id"]] += FUNDS
            requests.append(ids | {"lottery_id": lottery_id, "tickets": random.randint(1, 3)})

        async def enter(request: Fields, delay_seconds: float = 0) -> Any:
            await asyncio.sleep(delay_seconds)
            return await self._call("activity.EnterLottery", **request)

        async def stop() -> Any:
            await asyncio.sleep(0.1)
            return await self._operate(rpc, lottery_id=lottery_id)

        early = await enter(requests[0])
        stopped, *late = await asyncio.gather(stop(), *(enter(r, random.random() / 5) for r in requests[1:]))
        # An unanswered attempt can get in after a later one was refused, but not once the lottery has shut.
        final = await asyncio.gather(*map(enter, requests))
        for first, last in zip([early, *late], final, strict=True):
            if first and not (last and last.order_id == first.order_id):
                self.history.contradictions.append(("an entry was lost", str(first)))
        return stopped, [each for each in final if each]


def _new_user(random: Random) -> str:
    return f"entrant-{new_id(random)}"
