"""The holder's side of a campaign's budget. The credit service keeps the pool."""

from windfall.allowances import Allowance, AllowanceUpdate, Refiller, update_allowances
from windfall.api.credit.v1.credit_pb2 import SliceReport
from windfall.rpc import Fields
from windfall.runtime import App
from windfall.store import Database, Key, Table
from windfall.values import MAX_INT64

STRATEGY_HOLDER = "strategy"


def rebate_holder(database: Database) -> str:
    return f"rebate/{database.position}"


async def apply_budget_update(database: Database, table: Table[Allowance], request: Fields) -> SliceReport:
    """Serve AdjustBudget: apply the pool's update, and report what this holder has returned and spent."""
    fields = request.nested("terms")
    revision, handed, most = (fields.number(name, 0, MAX_INT64) for name in ("revision", "handed", "most"))
    update = AllowanceUpdate(
        fields.id("campaign"), fields.id("unit"), revision, handed, most, fields.message.give_back
    )
    allowance = await database.write(update_allowances, (table, update), critical=True)
    return SliceReport(returned=allowance.returned, spent=allowance.spent)


def budget_refiller(app: App) -> Refiller:
    async def refill(key: Key, holder: str, amount: int) -> None:
        await app.peers.credit.refill_budget(campaign=key[0], unit=key[1], holder=holder, amount=amount)

    return Refiller(refill)
