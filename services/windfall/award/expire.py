"""The worker that expires physical wins which nobody claimed."""

from windfall.award.domain.wins import Kind, Win
from windfall.award.record import save
from windfall.award.tables import wins
from windfall.errors import unwrap
from windfall.runtime import App
from windfall.runtime.sweep import sweep
from windfall.store import Database, Key, Tx


async def expire_unclaimed(app: App) -> bool:
    async def expire(shard: Database, due: list[Win]) -> None:
        for outcome in await shard.write_all(_expire, list(map(wins.key_of, due)), critical=True):
            unwrap(outcome)

    return await sweep(
        app.store, wins, wins.c.due_at, app.clock(), expire, wins.c.kind == Kind.PHYSICAL.value
    )


def _expire(tx: Tx, keys: list[Key]) -> list[Win]:
    tx.lock(wins, keys)
    return [save(tx, tx.one(wins, key).as_of(tx.now)) for key in keys]
