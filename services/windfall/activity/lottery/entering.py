"""The start of an entry. A free one takes one transaction, and a paid one goes on as an exchange does."""

from collections.abc import Collection
from typing import NamedTuple

from windfall.activity.domain.lottery import Entrant, ticket_key
from windfall.activity.lottery.catalog import StoredLottery, find_lottery, with_fixed_terms
from windfall.activity.lottery.tickets import add_tickets, lock_fences, require_open_fence
from windfall.activity.sku_orders.prices import read_balances, require_affordable
from windfall.activity.sku_orders.saga import run_order
from windfall.activity.sku_orders.steps import SkuOrderResult, new_order
from windfall.activity.tables import entrants, frozen_users, sku_orders
from windfall.errors import LimitExceeded, Outcome, PermissionDenied, WindfallError
from windfall.runtime import App
from windfall.store import IdempotencyKey, Key, Tx, metric_label, previous_result
from windfall.values.prices import Price, require_price, share_of
from windfall.values.segments import require_segment


class EnterCommand(NamedTuple):
    idempotency_key: IdempotencyKey
    user_id: str
    lottery_id: str
    tickets: int
    expected_prices: list[Price]
    segments: Collection[str]
    is_invited: bool  # a trusted caller enters the user

    @property
    def order_key(self) -> Key:
        return self.user_id, self.idempotency_key.origin, "enter", self.idempotency_key.id


async def place_entry(app: App, command: EnterCommand) -> SkuOrderResult:
    """Returns the order, whether it was completed or refused. A refusal that records no order is raised."""
    lottery: Outcome[StoredLottery]
    try:
        lottery = await _read_lottery(app, command)
    except WindfallError as error:  # a retry still gets its first answer
        lottery = error
    return await run_order(app, await app.store.of(command.user_id).write(record_entries, (command, lottery)))


async def _read_lottery(app: App, command: EnterCommand) -> StoredLottery:
    spec, run = lottery = await find_lottery(app, command.lottery_id)
    run.require_state(spec, app.clock(), "enter", "open")
    if spec.invited_only and not command.is_invited:
        raise PermissionDenied(why=f"users can't enter lottery {spec.id!r} by themselves")
    require_segment("lottery", spec.id, spec.audience, command.segments)
    if spec.prices[1:]:  # or a user who lacks the last part would pay the others, only to be refunded
        prices = share_of(spec.prices, command.tickets, 1)
        require_affordable(prices, await read_balances(app, command.user_id))
    return await with_fixed_terms(app, lottery)


@metric_label("enter")
def record_entries(
    tx: Tx, batch: list[tuple[EnterCommand, Outcome[StoredLottery]]]
) -> list[Outcome[SkuOrderResult]]:
    blanks = [
        Entrant(each.lottery_id, each.user_id, lottery.run.alias_of(each.user_id))
        for each, lottery in batch
        if isinstance(lottery, StoredLottery)
    ]
    lock_fences(tx, (each.lottery_id for each in blanks))
    tx.lock_or_insert(entrants, blanks)
    with tx.in_one_statement():
        tx.load(sku_orders, (each.order_key for each, _ in batch))
        frozen_users.load(tx, (each.user_id for each, _ in batch))
    return tx.each(batch, lambda tx, pair: _record_entry(tx, *pair))


def _record_entry(tx: Tx, command: EnterCommand, lottery: Outcome[StoredLottery]) -> Outcome[SkuOrderResult]:
    if order := previous_result(tx, sku_orders, command.order_key, command.idempotency_key):
        return SkuOrderResult(order, replayed=True)
    if isinstance(lottery, WindfallError):
        return lottery
    spec, run = lottery
    run.require_state(spec, tx.now, "enter", "open")
    require_open_fence(tx, spec.id)
    frozen_users.refuse_if_frozen(tx, command.user_id)
    require_price("lottery", spec.id, spec.prices, command.expected_prices)
    entrant = tx.one(entrants, (spec.id, command.user_id))
    if entrant.tickets + entrant.unpaid + command.tickets > spec.max_tickets:
        raise LimitExceeded(what=f"tickets in {spec.id!r}", limit=spec.max_tickets)
    tx.put(entrants, entrant._replace(unpaid=entrant.unpaid + command.tickets, updated_at=tx.now))
    prices, digest = share_of(spec.prices, command.tickets, 1), command.idempotency_key.digest
    order = new_order(tx, command.order_key, digest, ticket_key(spec.id), spec.campaign, prices)
    order = tx.add(sku_orders, order._replace(quantity=command.tickets))
    return SkuOrderResult(order if order.price else add_tickets(tx, order), replayed=False)
