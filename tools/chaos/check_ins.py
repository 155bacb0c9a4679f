"""Users who make up missed days under two request ids at once, and who complete a task and undo it."""

import asyncio
from datetime import date, timedelta
from random import Random
from typing import Any

from chaos.caller import Caller, Fields, new_id, new_ids
from chaos.history import PLAYER_PREFIX
from chaos.players import Players
from chaos.routine import was_put

CHECK_IN, PRICE, LIMIT = "check_in_streak", 7, 2
STREAK_AWARD = "points"
ERRAND, ERRANDS, ERRAND_REWARD = "errand", 3, 11
REBATES = [
    {
        "id": CHECK_IN,
        "behavior": CHECK_IN,
        "make_up": {"price": PRICE, "limit": LIMIT, "period": "PERIOD_EVER"},
        "rewards": [
            {"credit": {"amount": 1}, "up_to": 5},
            {"award_id": STREAK_AWARD, "streak": {"at": LIMIT + 1}},
        ],
    },
    {
        "id": ERRAND,
        "behavior": ERRAND,
        "task": {"times": ERRANDS, "period": "PERIOD_EVER"},
        "rewards": [{"credit": {"amount": ERRAND_REWARD}}],
    },
]


class CheckIns:
    """Each turn has users of its own, whom nobody freezes, so every answer is known beforehand."""

    def __init__(self, caller: Caller, players: Players) -> None:
        self._caller, self._call, self.history = caller, caller.call, caller.history
        self._players = players
        self._is_open = False

    async def take_turn(self, random: Random) -> None:
        if not self._is_open:
            for rebate in REBATES:
                await self._caller.operate("rebate.PutRebate", was_put, rebate=rebate)
            self._is_open = True
        first, second = (f"{PLAYER_PREFIX}{new_id(random)}" for _ in "ab")
        await asyncio.gather(self._join_a_streak(random, first), self._run_errands(random, second))

    async def _join_a_streak(self, random: Random, user: str) -> None:
        whose: Fields = {"user_id": user, "behavior": CHECK_IN}
        await self._players.grant(new_ids(random, user), LIMIT * PRICE)
        today = (await self._call("rebate.GetCheckIn", counted=False, **whose)).day
        if not (check_in := await self._call("rebate.CheckIn", **whose, expected_day=today)):
            return  # midnight has passed
        days = [(date.fromisoformat(today) - timedelta(days=n)).isoformat() for n in range(1, LIMIT + 2)]
        replies = await asyncio.gather(
            *(
                self._call("rebate.MakeUpCheckIn", **whose, request_id=new_id(random), day=day)
                for day in days[:LIMIT] * 2
            )
        )
        one_too_many = await self._call(
            "rebate.MakeUpCheckIn", **whose, request_id=new_id(random), day=days[-1]
        )
        if one_too_many or not all(replies):
            self.history.contradictions.append(("a make-up's limit is wrong", user))
            return
        earned = {each.id: each for reply in (check_in, *replies) for each in reply.rewards}
        wins = [each.award for each in earned.values() if each.HasField("award")]
        paid, streak = sum(reply.price for reply in replies), max(reply.streak for reply in replies)
        self._expect(user, (paid, streak, len(earned), len(wins)), (LIMIT * PRICE, LIMIT + 1, LIMIT + 2, 1))
        self.history.balances[user] += sum(each.credit.amount for each in (*earned.values(), *wins)) - paid
        for win in wins:
            self.history.rewarded[win.draw_id] = user, STREAK_AWARD, win.credit.amount

    async def _run_errands(self, random: Random, user: str) -> None:
        """The first reversal races the reports, and leaves just enough. The second may undo the task."""
        reports = [new_ids(random, user) for _ in range(ERRANDS + 1)]
        await asyncio.gather(
            *(self._call("rebate.ReportBehavior", **each, behavior=ERRAND) for each in reports),
            self._reverse(random, reports[0]),
        )
        if is_undone := random.random() < 0.5:
            await self._reverse(random, reports[1])
        listed = await self._call("rebate.ListTasks", counted=False, user_id=user)
        found = [(task.progress, task.completed) for task in listed.tasks if task.rebate.id == ERRAND]
        self._expect(user, found, [(ERRANDS - is_undone, not is_undone)])
        self.history.balances[user] += 0 if is_undone else ERRAND_REWARD

    async def _reverse(self, random: Random, report: Fields) -> None:
        ids = new_ids(random, report["user_id"])
        await self._call("rebate.ReverseBehavior", **ids, report_request_id=report["request_id"])

    def _expect(self, user: str, found: Any, expected: Any) -> None:
        if found != expected:
            self.history.contradictions.append((user, found, expected))
