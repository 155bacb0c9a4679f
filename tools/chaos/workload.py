"""A seeded mix of every writing RPC."""

import asyncio
from collections.abc import Awaitable, Callable
from random import Random
from typing import Any, TypeAlias

from chaos.caller import Caller
from chaos.check_ins import CheckIns
from chaos.crowd import PER_BATCH, stampede
from chaos.history import History
from chaos.lotteries import Lotteries
from chaos.players import Players
from chaos.remedies import Remedies
from chaos.routine import administer
from chaos.savers import Savers
from chaos.shop import Shop
from chaos.side_campaign import SideCampaign
from windfall.client import AsyncClient

Scenario: TypeAlias = Callable[[Random], Awaitable[object]]

REMEDY_PAUSE_SECONDS = 0.2  # a remedy costs far more than a grab, and must not crowd the players out
MAX_STOP_SECONDS = 300  # callers retry for ever, so a fault that was left unrepaired would hang the run


class Workload:
    """Caller 0 does an operator's routine work. The others are players, who pick each scenario at random.

    Once `history.is_upgraded` is set, callers 1 to 4 stop playing, and do what release 0.1.0 could not.
    A crowd comes whenever the others leave the run well short of its `goal`.
    """

    def __init__(
        self, target: str, definitions: dict[str, Any], history: History, seed: int, callers: int
    ) -> None:
        self._target, self.history, self._seed, self._callers = target, history, seed, callers
        self._definitions = definitions
        self._stopped = False
        self.goal = 0  # operations
        self._has_had_a_turn = dict.fromkeys((1, 2, 3, 4), False)  # by caller
        history.limits = definitions["limits"]

    def stop(self) -> None:
        self._stopped = True

    def has_done(self, operations: int) -> bool:
        """Whether it has made that many operations, and each remedy too."""
        return self.history.answered >= operations and all(self._has_had_a_turn.values())

    async def run(self) -> None:
        """Make calls until `stop`, and then close the packets that are still open."""
        async with AsyncClient(self._target, origin="chaos", timeout=4, attempts=1) as client:
            caller = Caller(client, self.history)
            players = Players(caller)
            shop, savers = Shop(caller, players), Savers(caller)
            remedies, side = Remedies(caller, players, shop), SideCampaign(caller, players)
            turns: dict[int, list[Scenario]] = {
                1: [remedies.freeze, remedies.resend_parcel, remedies.erase],
                2: [remedies.void_wins, remedies.claw_back, remedies.refund_exchange],
                3: [
                    CheckIns(caller, players).take_turn,
                    side.play_and_end,
                    Lotteries(caller).draw_one_and_cancel_one,
                ],
                4: [lambda random: asyncio.gather(shop.trade(random), savers.use_or_lose(random))],
            }

            async def act(number: int) -> None:
                random = Random(f"{self._seed}-{number}")
                if number == 0:
                    while not self._stopped:
                        await administer(caller, self._definitions, random)
                    return
                await self._play(players, number, random)
                while not self._stopped:
                    for scenario in turns[number]:
                        await scenario(random)
                        await asyncio.sleep(REMEDY_PAUSE_SECONDS)
                    self._has_had_a_turn[number] = True

            crowd = self._send_crowds(Caller(client, self.history, is_crowd=True))
            async with asyncio.timeout(None) as deadline:
                await asyncio.gather(self._set_on_stop(deadline), crowd, *map(act, range(self._callers)))
                await caller.settle_doubts()
                await players.close_packets()

    async def _set_on_stop(self, deadline: asyncio.Timeout) -> None:
        while not self._stopped:  # noqa: ASYNC110 (another thread stops the run)
            await asyncio.sleep(REMEDY_PAUSE_SECONDS)
        deadline.reschedule(asyncio.get_running_loop().time() + MAX_STOP_SECONDS)

    async def _send_crowds(self, caller: Caller) -> None:
        random = Random(f"{self._seed}-crowd")
        while not self._stopped:
            if (shortfall := self.goal - self.history.answered) >= PER_BATCH:
                await stampede(caller, random, shortfall)
            else:
                await asyncio.sleep(REMEDY_PAUSE_SECONDS)

    async def _play(self, players: Players, number: int, random: Random) -> None:
        """Until the run stops, or this caller has other work."""
        weights: dict[Scenario, int] = {
            players.move_credit: 4,
            players.send_packet: 2,
            players.grab: 6,
            players.draw: 6,
            players.earn_rebates: 4,
            players.buy_draws: 1,
            players.deliver_prize: 1,
        }
        scenarios = list(weights)
        # The first scenario is not random, so that even a short run has each of them.
        await scenarios[number % len(scenarios)](random)
        while not (self._stopped or (self.history.is_upgraded and number in self._has_had_a_turn)):
            await random.choices(scenarios, list(weights.values()))[0](random)
