"""Holding slices of campaigns' budgets. The credit service keeps their pools."""

from windfall.allowances import Allowance, AllowanceUpdate, Refiller, adjust
from windfall.api.credit.v1.credit_pb2 import SliceReport
from windfall.rpc import Fields
from windfall.runtime import App
from windfall.store import Database, Key, Table
from windfall.values import MAX_INT64

STRATEGY_HOLDER = "strategy"


def rebate_holder(database: Database) -> str:
    return f"rebate/{database.position}"


async def take_terms(database: Database, table: Table[Allowance], request: Fields) -> SliceReport:
    given = request.nested("terms")
    revision, handed, most = (given.number(name, 0, MAX_INT64) for name in ("revision", "handed", "most"))
    terms = AllowanceUpdate(
        given.id("campaign"), given.id("unit"), revision, handed, most, given.message.give_back
    )
    held = await database.write(adjust, (table, terms), critical=True)
    return SliceReport(returned=held.returned, spent=held.spent)


def refills(app: App) -> Refiller:
    async def refill(key: Key, holder: str, amount: int) -> None:
        await app.peers.credit.refill_budget(campaign=key[0], unit=key[1], holder=holder, amount=amount)

    return Refiller(refill)
