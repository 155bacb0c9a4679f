"""The worker that sends reminders, and posts the expiries that no other write has come to first.

No answer depends on it, so when a million lots are due at once, it leaves most of the time to other work.
"""

import asyncio

from windfall.api.credit.v1.events_pb2 import CreditExpiring
from windfall.credit.domain.lots import Lot
from windfall.credit.ledger.lots import Lots
from windfall.credit.tables import accounts, lots
from windfall.errors import unwrap
from windfall.rpc import timestamp
from windfall.runtime import App
from windfall.runtime.sweep import sweep
from windfall.store import Database, Tx, metric_label
from windfall.values import user_and_company

PAUSE_SECONDS = 0.5  # between rounds, so that it posts at most 100 a second in each database


async def expire_lots(app: App) -> bool:
    async def handle(shard: Database, due: list[Lot]) -> None:
        for outcome in await shard.write_all(_expire_or_remind, due, critical=True):
            unwrap(outcome)

    has_more = await sweep(app.store, lots, lots.c.due_at, app.clock(), handle, index=("due_at",))
    if has_more:
        await asyncio.sleep(PAUSE_SECONDS)
    return has_more


@metric_label("expire")
def _expire_or_remind(tx: Tx, due: list[Lot]) -> list[None]:
    tx.lock(accounts, (lot[:2] for lot in due))
    held = Lots(tx, (lot[:2] for lot in due))
    for found in due:
        account = held.current(found[:2])
        lot = held.reader.get(lots.key_of(found))
        if lot and lot.due_at < lot.expires_at and lot.due_at <= tx.now:
            together = held.reader.expiring_at(account, lot.expires_at)
            for each in together:
                held.reader.put(each._replace(due_at=each.expires_at))
            _remind(tx, together)
    return [None] * len(due)


def _remind(tx: Tx, together: list[Lot]) -> None:
    user_id, _ = user_and_company(together[0].user_id)
    if user_id:
        amount, expire_time = sum(lot.amount for lot in together), timestamp(together[0].expires_at)
        tx.emit(
            user_id,
            CreditExpiring(user_id=user_id, unit=together[0].unit, amount=amount, expire_time=expire_time),
        )
