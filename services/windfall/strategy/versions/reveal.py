"""Making a seed public. Its version must be retired and have no unfinished draws, or users could cheat."""

from windfall.errors import VersionInUse
from windfall.runtime import App
from windfall.store import Operator, Tx, log_action, metric_label
from windfall.strategy.tables import RevealRow, reveals, strategies
from windfall.strategy.versions.load import get_version_row


async def drain_and_reveal(app: App, strategy_id: str, number: int, operator: Operator) -> None:
    row = await get_version_row(app, strategy_id, number)
    if await app.store.catalog.get(reveals, (strategy_id, number)):
        return
    if row.retired_at is None:
        raise VersionInUse(strategy_id=strategy_id, version=number, why="it is in force; retire it first")
    drained = await app.peers.activity.drain_version(strategy_id=strategy_id, version=number)
    if drained.unfinished_orders:
        why = f"{drained.unfinished_orders:,} draw orders are unfinished; try again shortly"
        raise VersionInUse(strategy_id=strategy_id, version=number, why=why)
    await app.store.catalog.write(_record_reveals, (strategy_id, number, operator), critical=True)


@metric_label("reveal")
def _record_reveals(tx: Tx, commands: list[tuple[str, int, Operator]]) -> list[None]:
    for strategy_id, number, operator in commands:
        if tx.get(reveals, (strategy_id, number)) is None:
            tx.add(reveals, RevealRow(strategy_id, number, tx.now))
            campaign = tx.one(strategies.table, (strategy_id,)).campaign
            log_action(tx, operator, "reveal seed", strategy_id, campaign=campaign, after={"version": number})
    return [None] * len(commands)
