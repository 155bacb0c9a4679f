"""The saga that closes a lottery's entries: mark it, shut every fence, and store the entrants' digest."""

import asyncio
from typing import NamedTuple

from windfall.activity.domain.lottery import EntryFence, wrong_state
from windfall.activity.lottery.catalog import StoredLottery, find_lottery, lock_lottery
from windfall.activity.lottery.entrant_list import EntrantTotals, count_entrants
from windfall.activity.lottery.tickets import lock_fences
from windfall.activity.tables import entry_fences, lottery_runs
from windfall.concurrency import finish_all, shielded
from windfall.errors import Outcome
from windfall.runtime import App
from windfall.store import Operator, Tx, log_action, metric_label


class CloseCommand(NamedTuple):
    lottery_id: str
    operator: Operator | None  # None closes it only if its time has come


async def close_entries(app: App, command: CloseCommand) -> StoredLottery:
    lottery = await app.store.catalog.write(start_closings, command, critical=command.operator is None)
    return await shielded(finish_closing(app, lottery))


@metric_label("close_lottery")
def start_closings(tx: Tx, commands: list[CloseCommand]) -> list[Outcome[StoredLottery]]:
    return tx.each(commands, start_closing)


def start_closing(tx: Tx, command: CloseCommand) -> StoredLottery:
    spec, run = lottery = lock_lottery(tx, command.lottery_id)
    if command.operator and run.state == "cancelled":
        raise wrong_state(spec.id, "close", run.shown_state(spec, tx.now))
    if run.state != "open" or not (command.operator or spec.is_past_closing(tx.now)):
        return lottery
    if command.operator:
        log_action(tx, command.operator, "close lottery", spec.id, campaign=spec.campaign)
    return StoredLottery(spec, tx.put(lottery_runs, run.start_closing(tx.now)))


async def finish_closing(app: App, lottery: StoredLottery) -> StoredLottery:
    """No ticket changes behind a shut fence, so every attempt counts the same entrants."""
    if lottery.run.state != "closing":
        return lottery
    lottery_id = lottery.spec.id
    await shut_fences(app, lottery_id)
    # A long count looks abandoned to the recovery worker, which then waits here and finds it done.
    async with app.singleton(_one_count_at_a_time):
        if (lottery := await find_lottery(app, lottery_id)).run.state != "closing":
            return lottery
        totals = await count_entrants(app, lottery_id)
        return await app.store.catalog.write(record_digests, (lottery_id, totals), critical=True)


def _one_count_at_a_time(app: App) -> asyncio.Lock:
    return asyncio.Lock()


async def shut_fences(app: App, lottery_id: str) -> None:
    await finish_all(shard.write(_shut, lottery_id, critical=True) for shard in app.store.shards)


@metric_label("shut_entries")
def _shut(tx: Tx, lottery_ids: list[str]) -> list[EntryFence]:
    lock_fences(tx, lottery_ids)
    return [tx.put(entry_fences, EntryFence(id, is_closed=True)) for id in lottery_ids]


def record_digests(tx: Tx, batch: list[tuple[str, EntrantTotals]]) -> list[StoredLottery]:
    return [_record_digest(tx, *pair) for pair in batch]


def _record_digest(tx: Tx, lottery_id: str, totals: EntrantTotals) -> StoredLottery:
    spec, run = lottery = lock_lottery(tx, lottery_id)
    if run.state != "closing":
        return lottery
    closed = run._replace(state="closed", tried_at=None, **totals._asdict())
    return StoredLottery(spec, tx.put(lottery_runs, closed.scheduled(spec)))
