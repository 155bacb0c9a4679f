"""The end of a version's life: it is retired, drained, and then its seed is revealed."""

from windfall.errors import NotFound, Outcome, VersionInUse
from windfall.runtime import App
from windfall.store import Key, Tx
from windfall.strategy.editions import find_version, succeed
from windfall.strategy.tables import Reveal, award_copies, heads, reveals, strategies, versions


def retire(tx: Tx, keys: list[Key]) -> list[Outcome[tuple[int, bool]]]:
    tx.lock(strategies.table, [key[:1] for key in keys])
    return tx.each(keys, _retire)


def _retire(tx: Tx, key: Key) -> tuple[int, bool]:
    """The version in force afterwards, and whether it is new."""
    strategy_id, number = key
    row = tx.get(versions, key)
    if row is None:
        raise NotFound(kind="strategy version", id=f"{strategy_id}@{number}")
    if row.retired_at is not None:
        return tx.one(heads, (strategy_id,)).version, False
    copies = tx.select(
        award_copies, award_copies.c.strategy_id == strategy_id, award_copies.c.version == number
    )
    return succeed(tx, strategy_id, row.plan, {copy.award_id: copy.body for copy in copies}), True


async def reveal_seed(app: App, strategy_id: str, number: int) -> Reveal:
    row = await find_version(app, strategy_id, number)
    if known := await app.store.catalog.get(reveals, (strategy_id, number)):
        return known
    if row.retired_at is None:
        raise VersionInUse(strategy_id=strategy_id, version=number, why="it is in force; retire it first")
    drained = await app.peers.activity.drain_version(strategy_id=strategy_id, version=number)
    if drained.unfinished_orders:
        why = f"{drained.unfinished_orders:,} draw orders are unfinished; try again shortly"
        raise VersionInUse(strategy_id=strategy_id, version=number, why=why)
    return await app.store.catalog.write(_reveal, (strategy_id, number))


def _reveal(tx: Tx, keys: list[tuple[str, int]]) -> list[Reveal]:
    return [tx.get(reveals, key) or tx.add(reveals, Reveal(*key, tx.now)) for key in keys]
