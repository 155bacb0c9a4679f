"""The saga that replaces an absent winner: give their prize to the next entrant, and then void their win."""

from typing import NamedTuple

from windfall.activity.domain.lottery import Replacement, Winner
from windfall.activity.lottery.catalog import find_lottery, lock_lottery
from windfall.activity.lottery.drawing import add_winner
from windfall.activity.lottery.entrant_list import Pick, pick_places
from windfall.activity.tables import lottery_runs, lottery_winners, replacements
from windfall.concurrency import shielded
from windfall.errors import NotFound, Outcome, Unavailable
from windfall.raffle.domain.lottery import replacement_place
from windfall.runtime import App
from windfall.runtime.sweep import mark_finished
from windfall.store import Operator, Tx, View, log_action, metric_label

# Entrants who are worked out beyond the next one, for the replacements that are made at the same time.
SPARE_PICKS = 100


class ReplaceCommand(NamedTuple):
    winner: Winner
    picks: list[Pick]
    operator: Operator


class ReplaceResult(NamedTuple):
    replaced: Winner
    replacement: Winner | None
    replayed: bool


def find_winners(user_id: str, lottery_ids: list[str], view: View) -> list[Winner]:
    where = lottery_winners.c.user_id == user_id, lottery_winners.c.lottery_id.in_(lottery_ids)
    return view.select(lottery_winners, *where, index=("user_id", "lottery_id"))


async def replace_absent(app: App, lottery_id: str, user_id: str, operator: Operator) -> ReplaceResult:
    # The winner is read first, so that the lottery is then one that has been drawn.
    found = await app.store.catalog.read(lambda view: find_winners(user_id, [lottery_id], view))
    lottery = await find_lottery(app, lottery_id)
    if not found:
        raise NotFound(kind="winner", id=user_id)
    first = replacement_place(lottery.run.committed_tiers, lottery.run.replacements + 1)
    picks = await pick_places(app, lottery, () if found[0].replacement else range(first, first + SPARE_PICKS))
    result = await app.store.catalog.write(record_replacements, ReplaceCommand(found[0], picks, operator))
    key = lottery_id, result.replaced.replacement
    await shielded(void_win(app, await app.store.catalog.read(lambda view: view.one(replacements, key))))
    return result


@metric_label("replace_winner")
def record_replacements(tx: Tx, commands: list[ReplaceCommand]) -> list[Outcome[ReplaceResult]]:
    return tx.each(commands, _record_replacement)


def _record_replacement(tx: Tx, command: ReplaceCommand) -> Outcome[ReplaceResult]:
    spec, run = lottery = lock_lottery(tx, command.winner.lottery_id)
    tx.lock(lottery_winners, [key := lottery_winners.key_of(command.winner)])
    absent, tiers = tx.one(lottery_winners, key), run.committed_tiers
    number = absent.replacement or run.replacements + 1
    place = replacement_place(tiers, number)
    if absent.replacement:
        return ReplaceResult(absent, tx.get(lottery_winners, (spec.id, place)), replayed=True)
    pick = next((each for each in command.picks if each.place == place), None)
    if pick is None and place < run.entrant_count:
        return Unavailable("many winners are being replaced at once; send the same request again")
    tier = next(each for each in tiers if each.id == absent.tier_id)
    replacement = pick and add_winner(tx, lottery, run.draw_key(spec), tier, pick)
    tx.put(lottery_runs, run._replace(replacements=number))
    log_action(
        tx,
        command.operator,
        "replace winner",
        spec.id,
        campaign=spec.campaign,
        user_id=absent.user_id,
        before={"tier_id": tier.id, "winner": absent.user_id},
        after={"tier_id": tier.id, "winner": pick.user_id if pick else ""},
    )
    taken = tier.id, absent.user_id, absent.draw_id, command.operator.reason
    tx.add(replacements, Replacement(spec.id, number, *taken, created_at=tx.now, tried_at=tx.now))
    return ReplaceResult(
        tx.put(lottery_winners, absent._replace(replacement=number)), replacement, replayed=False
    )


async def void_win(app: App, absent: Replacement) -> None:
    if absent.tried_at is None:
        return
    try:
        await app.peers.award.void_win(
            request_id=f"replace:{absent.draw_id}",
            user_id=absent.user_id,
            draw_id=absent.draw_id,
            reason=absent.reason,
        )
    except NotFound:  # its event is still on the way, so the recovery worker tries again
        return
    await mark_finished(app.store.catalog, replacements, [absent])
