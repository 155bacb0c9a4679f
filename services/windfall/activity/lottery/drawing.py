"""Drawing tiers. The winners are worked out first, and one transaction stores them all, or none."""

from collections.abc import Collection
from typing import NamedTuple

from windfall.activity.domain.lottery import Winner, wrong_state
from windfall.activity.lottery.catalog import StoredLottery, find_lottery, lock_lottery
from windfall.activity.lottery.closing import CloseCommand, close_entries
from windfall.activity.lottery.entrant_list import Pick, pick_places
from windfall.activity.lottery.messages import lottery_won_event
from windfall.activity.tables import lottery_runs, lottery_winners
from windfall.errors import NotFound, Outcome
from windfall.raffle.domain.lottery import CommittedTier, amount_at, places_by_tier
from windfall.runtime import App
from windfall.store import Operator, Tx, log_action, metric_label
from windfall.values import Micros
from windfall.values.win_ids import lottery_win_id

_DRAWABLE = "closed", "drawing", "drawn"


class DrawTiersCommand(NamedTuple):
    lottery_id: str
    tier_ids: Collection[str]  # none stands for all
    public_value: str
    operator: Operator | None  # None at the set time


async def draw_tiers(app: App, command: DrawTiersCommand) -> StoredLottery:
    lottery = await _closed_lottery(app, command)
    lottery = _with_public_value(lottery, command, app.clock())
    if not (tier_ids := _undrawn(lottery, command)):
        return lottery
    places = places_by_tier(lottery.run.committed_tiers)
    picks = await pick_places(app, lottery, [place for id in tier_ids for place in places[id]])
    return await app.store.catalog.write(record_winners, (command, picks), critical=True)


async def _closed_lottery(app: App, command: DrawTiersCommand) -> StoredLottery:
    """A draw closes the entries if their time has come, or if they have no time and await no public value."""
    spec, run = lottery = await find_lottery(app, command.lottery_id)
    if run.state not in ("open", "closing"):
        return lottery
    # A request that will be refused must close nothing.
    _undrawn(lottery, command)
    run.with_public_value(spec, command.public_value)
    _require_draw_time(lottery, app.clock())
    if spec.closes is None and not spec.public_value_source:
        run.require_state(spec, app.clock(), "draw", "open", "closing")
        return await close_entries(app, CloseCommand(spec.id, command.operator))
    return await close_entries(app, CloseCommand(spec.id, operator=None))


def _with_public_value(lottery: StoredLottery, command: DrawTiersCommand, now: Micros) -> StoredLottery:
    spec, run = lottery
    run.require_state(spec, now, "draw", *_DRAWABLE)
    if not run.drawn_tiers:
        _require_draw_time(lottery, now)
    return StoredLottery(spec, run.with_public_value(spec, command.public_value))


def _require_draw_time(lottery: StoredLottery, now: Micros) -> None:
    spec, run = lottery
    if spec.draws_at is not None and now < spec.draws_at:
        raise wrong_state(spec.id, "draw", run.shown_state(spec, now), "the time of its draw has not come")


def _undrawn(lottery: StoredLottery, command: DrawTiersCommand) -> set[str]:
    known = {tier.id for tier in lottery.run.committed_tiers}
    if unknown := sorted(set(command.tier_ids) - known):
        raise NotFound(kind="tier", id=unknown[0])
    return set(command.tier_ids or known) - lottery.run.drawn_tier_ids


@metric_label("draw_lottery")
def record_winners(tx: Tx, batch: list[tuple[DrawTiersCommand, list[Pick]]]) -> list[Outcome[StoredLottery]]:
    return tx.each(batch, lambda tx, pair: _record_winners(tx, *pair))


def _record_winners(tx: Tx, command: DrawTiersCommand, picks: list[Pick]) -> StoredLottery:
    """It checks again, as the lottery may have been cancelled, or drawn with another value, meanwhile."""
    spec, run = lottery = _with_public_value(lock_lottery(tx, command.lottery_id), command, tx.now)
    if not (tier_ids := _undrawn(lottery, command)):
        return lottery
    places, key = places_by_tier(run.committed_tiers), run.draw_key(spec)
    tiers = [tier for tier in run.committed_tiers if tier.id in tier_ids]
    won = [
        add_winner(tx, lottery, key, tier, pick)
        for tier in tiers
        for pick in picks
        if pick.place in places[tier.id]
    ]
    if command.operator:
        after = {"tier_ids": [tier.id for tier in tiers], "winners": len(won)}
        after |= {"public_value": run.public_value} if run.public_value else {}
        log_action(tx, command.operator, "draw lottery", spec.id, campaign=spec.campaign, after=after)
    return StoredLottery(spec, tx.put(lottery_runs, run.with_drawn(tier_ids).scheduled(spec)))


def add_winner(tx: Tx, lottery: StoredLottery, key: str, tier: CommittedTier, pick: Pick) -> Winner:
    place, alias, user_id = pick
    draw_id, amount = lottery_win_id(lottery.run.id, place), amount_at(key, place, tier)
    winner = Winner(lottery.spec.id, place, tier.id, user_id, alias, draw_id, amount, tx.now)
    tx.emit(user_id, lottery_won_event(tx, winner))
    return tx.add(lottery_winners, winner)
