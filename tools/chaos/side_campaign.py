"""A small campaign beside the main one. It is applied, played, ended with refunds, and applied again."""

import asyncio
from random import Random
from typing import Any

from chaos.caller import Caller, new_id, new_ids, pick_user
from chaos.campaign import EXPIRING_AWARD
from chaos.players import Players
from chaos.routine import was_put

CAMPAIGN = "side"
BUYERS = 4
DRAWS, PRICE_PER_DRAW = 6, 10  # no refund is rounded, so a buyer ends up paying for the draws that they used
RAIN_SHARES = 20  # more than the buyers can grab, so that the ending always closes it


class SideCampaign:
    def __init__(self, caller: Caller, players: Players) -> None:
        self._call, self._operate, self.history = caller.call, caller.operate, caller.history
        self._players = players
        self._activity_number = 0
        self._refunded = 0

    async def _define_prizes(self) -> None:
        """Nobody claims a ticket, so each one returns to stock a second after it is won."""
        terms = {"claim_within": {"seconds": 1}, "restock_expired": True}
        await self._operate("award.PutAward", was_put, award={"id": EXPIRING_AWARD, "physical": terms})
        prizes = [{"award_id": EXPIRING_AWARD, "weight": 1, "stock": self.history.limits[EXPIRING_AWARD]}]
        strategy = {"id": CAMPAIGN, "fallback_award_id": "thanks", "prizes": prizes}
        await self._call("strategy.PutStrategy", strategy=strategy)

    async def play_and_end(self, random: Random) -> None:
        if not self.history.calls["activity.EndCampaign"]:
            await self._define_prizes()
        activity_id, retries = f"{CAMPAIGN}-{self._activity_number}", self.history.retries.total()
        rain_id = await self._apply(random, activity_id)
        buyers = dict.fromkeys(pick_user(random) for _ in range(BUYERS))
        early, *late = (self._play(random, activity_id, rain_id, user) for user in buyers)
        refunds = [await early]

        async def end_soon() -> None:
            await asyncio.sleep(random.random() / 2)
            await self._end()

        async with asyncio.TaskGroup() as group:
            group.create_task(end_soon())
            refunds += await asyncio.gather(*late)
        # An exchange that was under way may be left to the worker, which spares a reopened activity.
        ending = await self._end()
        self._refunded += sum(refunds)
        if ending.unused or sum(int(each.amount) for each in ending.refunded) != self._refunded:
            self.history.contradictions.append((f"{self._refunded} should have been refunded", str(ending)))
        # An unanswered attempt may still arrive. If it was since refused, it must find the activity closed.
        self._activity_number += self.history.retries.total() > retries

    async def _apply(self, random: Random, activity_id: str) -> str:
        """Returns the id of a new rain, since one that is closed can't open again."""
        sku = {"id": activity_id, "draws": DRAWS, "price": DRAWS * PRICE_PER_DRAW}
        activity = {"id": activity_id, "campaign": CAMPAIGN, "strategy_id": CAMPAIGN, "skus": [sku]}
        await self._operate("activity.PutActivity", was_put, activity=activity)
        rebate = {"id": CAMPAIGN, "campaign": CAMPAIGN, "behavior": "visit"}
        await self._operate(
            "rebate.PutRebate", was_put, rebate=rebate | {"rewards": [{"credit": {"amount": 1}}]}
        )
        ids, total = new_ids(random), 5 * RAIN_SHARES
        await self._players.grant(ids, total)
        rain_id, funder = f"rain-{new_id(random)}", ids["user_id"]
        rain = {
            "id": rain_id,
            "campaign": CAMPAIGN,
            "funder_id": funder,
            "total": total,
            "count": RAIN_SHARES,
        }
        if await self._call("redpacket.PutRain", rain=rain):
            self.history.record_packet(rain_id, funder, total, RAIN_SHARES)
            self.history.expect_log_entries("close rain", rain_id, 1)
        return rain_id

    async def _play(self, random: Random, activity_id: str, rain_id: str, user: str) -> int:
        """Returns what the ending owes this buyer."""
        ids = new_ids(random, user)
        await asyncio.gather(
            self._players.grant(ids, DRAWS * PRICE_PER_DRAW), self._players.grab_one(rain_id, user)
        )
        if not (order := await self._call("activity.Exchange", **ids, sku_id=activity_id)):
            return 0
        self.history.refunded_orders.add(order.order_id)
        self.history.expect_log_entries("refund exchange", order.order_id, 1)
        used = await self._players.use_draws(
            ids | {"activity_id": activity_id, "count": random.randint(1, 3)}
        )
        self.history.draws_left[user] += used  # the rest are taken back
        self.history.balances[user] -= used * PRICE_PER_DRAW
        return (DRAWS - used) * PRICE_PER_DRAW

    async def _end(self) -> Any:
        return await self._operate(
            "activity.EndCampaign",
            lambda reply: bool(reply.closed_activity_ids),
            "end campaign",
            campaign=CAMPAIGN,
            refund_draws=True,
        )
