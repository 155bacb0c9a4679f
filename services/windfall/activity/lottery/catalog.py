"""Reading a lottery's definition and its progress."""

from typing import NamedTuple

from windfall.activity.domain.lottery import LotteryRun, LotterySpec
from windfall.activity.sku_orders.prices import stored_prices
from windfall.activity.tables import lotteries, lottery_runs
from windfall.api.activity.v1 import lottery_pb2 as pb
from windfall.errors import NotFound
from windfall.rpc import Fields
from windfall.runtime import App
from windfall.runtime.rewriting import rewrite_rows
from windfall.store import Tx
from windfall.store.catalog import Definition
from windfall.values.sizes import cache_by_size


class StoredLottery(NamedTuple):
    spec: LotterySpec
    run: LotteryRun


async def find_lottery(app: App, lottery_id: str) -> StoredLottery:
    return (await find_with_definition(app, lottery_id))[0]


async def find_with_definition(app: App, lottery_id: str) -> tuple[StoredLottery, Definition]:
    """The run is read first. If it says that the terms are fixed, the definition then has those terms."""
    run = await app.store.catalog.get(lottery_runs, (lottery_id,))
    row = await app.store.catalog.get(lotteries.table, (lottery_id,))
    if run is None or row is None:
        raise NotFound(kind="lottery", id=lottery_id)
    return StoredLottery(parse_lottery(row.body), run), row


async def with_fixed_terms(app: App, lottery: StoredLottery) -> StoredLottery:
    """Before anyone gets a ticket. The terms that it returns may be newer than those that were read."""
    if lottery.run.terms_fixed:
        return lottery

    def fix(tx: Tx, run: LotteryRun) -> None:
        tx.put(lottery_runs, run._replace(terms_fixed=True))

    await rewrite_rows(app.store.catalog, lottery_runs, [(lottery.spec.id,)], fix)
    return await find_lottery(app, lottery.spec.id)


def lock_lottery(tx: Tx, lottery_id: str) -> StoredLottery:
    key = (lottery_id,)
    tx.lock(lotteries.table, [key])
    tx.lock(lottery_runs, [key])
    if (row := tx.get(lotteries.table, key)) is None:
        raise NotFound(kind="lottery", id=lottery_id)
    return StoredLottery(parse_lottery(row.body), tx.one(lottery_runs, key))


def spec_of(lottery: pb.Lottery) -> LotterySpec:
    stored = Fields(lottery)
    return LotterySpec(
        lottery.id,
        lottery.campaign,
        stored_prices(lottery.prices),
        lottery.max_tickets,
        begins=stored.time("begin_time"),
        closes=stored.time("end_time" if stored.has("end_time") else "draw_time"),
        draws_at=stored.time("draw_time"),
        public_value_source=lottery.public_value_source,
        invited_only=lottery.invited_only,
        audience=tuple(lottery.segments),
    )


def _spec_in(body: bytes) -> LotterySpec:
    return spec_of(pb.Lottery.FromString(body))


parse_lottery = cache_by_size(_spec_in, len)
