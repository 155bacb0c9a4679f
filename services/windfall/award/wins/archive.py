"""Moving a campaign's old wins of credit and of nothing into blocks. Each block is one transaction."""

from functools import partial

from windfall.award.domain.wins import Win, WinState
from windfall.award.summaries import WINS
from windfall.award.tables import DRAW_ORDER, archives, win_blocks, wins
from windfall.award.wins.packed import ARCHIVED_KINDS, pack_wins
from windfall.store import Operator, Store, Tx, View, metric_label
from windfall.store.archives import Archive, mark_archived
from windfall.summaries import reopen
from windfall.summaries.periods import progress_of
from windfall.values import Micros

WINS_PER_BLOCK = 500


async def archive_wins(store: Store, archive: Archive, operator: Operator) -> int:
    """Returns how many it moved."""
    for shard in store.shards:  # all first, as a reshard may follow a run that was interrupted
        await mark_archived(shard, archives, archive, operator if shard is store.shards[0] else None)
    moved = 0
    for shard in store.shards:
        for part in range(store.topology.tables):
            since = 0
            while found := await shard.read_snapshot(partial(_next_wins, archive, part, since)):
                moved += await shard.write(_move_to_blocks, found, critical=True)
                since = found[-1].drawn_at
    return moved


def _next_wins(archive: Archive, part: int, since: Micros, view: View) -> list[Win]:
    win = wins.c
    query = view.parts(wins, index=("state", *DRAW_ORDER))[part].select()
    query = query.where(
        win.state == WinState.DELIVERED.value,
        win.drawn_at >= since,
        win.drawn_at < archive.until,
        win.campaign == archive.campaign,
        win.kind.in_(ARCHIVED_KINDS),
        win.activity_id != "",  # a retry of GrantAward needs its win, and so does a redemption
    )
    return list(map(wins.to_row, view.connection.execute(query.order_by(win.drawn_at).limit(WINS_PER_BLOCK))))


@metric_label("archive")
def _move_to_blocks(tx: Tx, groups: list[list[Win]]) -> list[int]:
    return [_move_to_block(tx, found) for found in groups]


def _move_to_block(tx: Tx, found: list[Win]) -> int:
    keys = list(map(wins.key_of, found))
    tx.lock(wins, keys)
    # Another run may have been first, or an operator may have voided one.
    if present := [win for win, key in zip(found, keys, strict=True) if tx.get(wins, key) == win]:
        tx.add(win_blocks, pack_wins(tx.new_id(), present))
    for win in present:
        tx.delete(wins, wins.key_of(win))
    # The summary learns of a win that was recorded late from the win's row, and may not have done so yet.
    progress = progress_of(tx, WINS)
    if late := [win.drawn_at for win in present if progress and win.updated_at >= progress.changes_from]:
        reopen(tx, [WINS], since=min(late))
    return len(present)
