"""What an operator does while the campaign runs and nothing is wrong."""

import asyncio
from collections.abc import Callable
from random import Random
from typing import Any

from chaos.caller import Caller, Fields, new_id, pick_user
from windfall.api.catalog.v1.catalog_pb2 import CHANGE_UNCHANGED


async def administer(caller: Caller, definitions: dict[str, Any], random: Random) -> None:
    await _manage_codes(caller, random)
    version = (await caller.call("strategy.GetStrategy", counted=False, strategy_id="wheel")).version
    wheel: Fields = {"strategy_id": "wheel"}
    letter = {"service": "credit", "dead_letter_id": "none", "reason": "there should be none"}
    # The last of each counts the changes in its response, if that tells of them.
    calls: list[tuple[str, Fields, Callable[[Any], int] | None]] = [
        ("award.PutAward", {"award": definitions["award"] | {"title": str(version)}}, was_put),
        ("strategy.PutStrategy", {"strategy": definitions["strategy"]}, was_put),
        ("strategy.RetireVersion", wheel | {"version": version + 1}, _has_changed),
        ("strategy.RevealSeed", wheel | {"version": max(version - 1, 1)}, None),
        (
            "strategy.UpdateBlacklist",
            wheel | {random.choice(["add_user_ids", "remove_user_ids"]): [pick_user(random)]},
            lambda reply: reply.added_count + reply.removed_count,
        ),
        ("activity.PutActivity", {"activity": definitions["activity"]}, was_put),
        (
            "activity.PauseActivity",
            {"activity_id": "probe-never"} if random.random() < 0.9 else {"activity_id": "wheel"},
            _has_changed,
        ),
        ("activity.ResumeActivity", {"activity_id": "wheel"}, _has_changed),
        ("rebate.PutRebate", {"rebate": definitions["rebate"]}, was_put),
        ("credit.PutBudget", {"budget": definitions["budget"]}, was_put),
        ("admin.SetToggle", {"key": "gate.grab", "value": "off"}, None),
        ("admin.UnsetToggle", {"key": "gate.grab"}, None),
        ("admin.ReplayDeadLetter", letter, None),
        ("admin.DiscardDeadLetter", letter, None),
    ]
    for rpc, fields, changes in calls:
        await (caller.operate(rpc, changes, **fields) if changes else caller.call(rpc, **fields))
        await asyncio.sleep(0.1)


async def _manage_codes(caller: Caller, random: Random) -> None:
    """Withdraws the codes that the worker is about to give, and then puts half of those back."""
    codes, pool = [new_id(random) for _ in range(40)], {"award_id": "voucher"}
    await caller.operate("award.AddCodes", _has_added, **pool, codes=codes)
    answer = await caller.operate(
        "award.WithdrawCodes", lambda reply: reply.withdrawn_count > 0, **pool, codes=codes[:20]
    )
    await caller.operate("award.AddCodes", _has_added, **pool, codes=codes[:10], restore_withdrawn=True)
    caller.history.withdrawn_codes |= set(codes[10:20]) - {given.code for given in answer.given_codes}
    caller.history.contradictions += answer.unknown_codes


def was_put(reply: Any) -> bool:
    return bool(reply.change != CHANGE_UNCHANGED)


def _has_changed(reply: Any) -> bool:
    return bool(reply.changed)


def _has_added(reply: Any) -> bool:
    return bool(reply.added_count or reply.restored_count)
