"""The transactions of an exchange or a grant, in the order that they run."""

from collections.abc import Sequence
from typing import NamedTuple, Self
from zoneinfo import ZoneInfo

from windfall.activity.domain.activity import ActivitySpec, SkuSpec, day_in
from windfall.activity.domain.quota import DailySpec, Quota
from windfall.activity.domain.sku_orders import Purchases, SkuOperation, SkuOrder
from windfall.activity.quota.messages import quota_message
from windfall.activity.sku_orders.steps import SkuOrderResult, lock_orders, new_order
from windfall.activity.skus.messages import sku_issued_event
from windfall.activity.skus.sale import DrawSupply, require_for_sale
from windfall.activity.tables import frozen_users, purchases, quotas, sku_orders
from windfall.errors import NotFound, Outcome, Refusal, SkuSoldOut, WindfallError
from windfall.store import IdempotencyKey, Key, Tx, digest, metric_label, previous_result
from windfall.values.prices import Price, require_price
from windfall.values.segments import NO_SEGMENTS
from windfall.wire import to_error_message


class SkuOrderCommand(NamedTuple):
    idempotency_key: IdempotencyKey
    operation: SkuOperation
    user_id: str
    sku_id: str
    expected_prices: Sequence[Price] = ()
    segments: frozenset[str] = NO_SEGMENTS

    @classmethod
    def of(
        cls,
        origin: str,
        request_id: str,
        operation: SkuOperation,
        user_id: str,
        sku_id: str,
        expected: Sequence[Price] = (),
    ) -> Self:
        key = IdempotencyKey(origin, request_id, digest(sku_id, *expected))
        return cls(key, operation, user_id, sku_id, expected)

    @property
    def order_key(self) -> Key:
        return self.user_id, self.idempotency_key.origin, self.operation, self.idempotency_key.id


class SkuOrderSpec(NamedTuple):
    """The activity and the SKU that a new order is made under."""

    activity: ActivitySpec
    sku: SkuSpec | None  # None if the activity no longer lists it
    limited: bool
    sold_out: bool
    supply: DrawSupply


# Step 1: record the order.


@metric_label("record")
def record_orders(
    tx: Tx, batch: list[tuple[SkuOrderCommand, Outcome[SkuOrderSpec]]]
) -> list[Outcome[SkuOrderResult]]:
    # A user's first order creates their quota row, whose lock guards all their orders from then on.
    blank_quotas = [
        Quota(command.user_id, spec.activity.id)
        for command, spec in batch
        if isinstance(spec, SkuOrderSpec) and not (spec.sold_out and command.operation == "exchange")
    ]
    tx.lock_or_insert(quotas, blank_quotas)
    exchanges = [command for command, _ in batch if command.operation == "exchange"]
    with tx.in_one_statement():
        tx.load(sku_orders, [command.order_key for command, _ in batch])
        tx.load(purchases, [(each.user_id, each.sku_id) for each in exchanges])
        frozen_users.load(tx, (each.user_id for each in exchanges))
    return tx.each(batch, lambda tx, pair: _record_order(tx, *pair))


def _record_order(tx: Tx, command: SkuOrderCommand, spec: Outcome[SkuOrderSpec]) -> Outcome[SkuOrderResult]:
    if order := previous_result(tx, sku_orders, command.order_key, command.idempotency_key):
        return SkuOrderResult(order, replayed=True)
    if isinstance(spec, WindfallError):  # only now, because a retry is replayed even if the read failed
        return spec
    record_new = _record_exchange if command.operation == "exchange" else _record_grant
    return SkuOrderResult(record_new(tx, command, spec), replayed=False)


def _record_exchange(tx: Tx, command: SkuOrderCommand, spec: SkuOrderSpec) -> SkuOrder:
    user_id, sku_id = command.user_id, command.sku_id
    if spec.sku is None:
        raise NotFound(kind="sku", id=sku_id)
    frozen_users.refuse_if_frozen(tx, user_id)
    before = tx.get(purchases, (user_id, sku_id)) or Purchases(user_id, sku_id)
    require_for_sale(
        spec.activity, spec.sku, spec.supply, sold_out=spec.sold_out, bought=before.bought, now=tx.now
    )
    require_price("sku", sku_id, spec.sku.prices, command.expected_prices)
    tx.put(purchases, before._replace(bought=before.bought + 1))
    return _insert_order(tx, command, spec, spec.sku, spec.sku.prices)


def _record_grant(tx: Tx, command: SkuOrderCommand, spec: SkuOrderSpec) -> SkuOrder:
    """A grant that needs no stock has no other step to wait for, so it is completed here."""
    sku = spec.sku or SkuSpec(command.sku_id, draws=0, per_day=0, per_month=0)
    order = _insert_order(tx, command, spec, sku, prices=())
    if spec.sku is None:
        return _refuse_grant(tx, order, NotFound(kind="sku", id=command.sku_id))
    if spec.sold_out:
        return _refuse_grant(tx, order, SkuSoldOut(sku_id=command.sku_id))
    return order if order.limited else _add_order_to_quota(tx, order, spec.activity.daily)


def _refuse_grant(tx: Tx, order: SkuOrder, refusal: Refusal) -> SkuOrder:
    """The refusal is stored, because a rebate asks both by call and by event and must get one answer."""
    error = to_error_message(refusal).SerializeToString()
    return tx.put(sku_orders, order.mark_cancelling(error).mark_cancelled(refunded=0))


def _insert_order(
    tx: Tx, command: SkuOrderCommand, spec: SkuOrderSpec, sku: SkuSpec, prices: Sequence[Price]
) -> SkuOrder:
    activity, key = spec.activity, command.idempotency_key
    order = new_order(tx, command.order_key, key.digest, sku.id, activity.campaign, prices)._replace(
        activity_id=activity.id,
        draws=sku.draws,
        per_day=sku.per_day,
        per_month=sku.per_month,
        limited=spec.limited,
        today_only=sku.today_only,
        zone=activity.zone.key,
        day=activity.day(tx.now),
    )
    return tx.add(sku_orders, order)


# Steps 2 and 3 take stock and credit. Step 4: add the quota, unless the order has moved on meanwhile.


@metric_label("complete")
def add_quota(tx: Tx, batch: list[tuple[SkuOrder, DailySpec]]) -> list[SkuOrder]:
    orders = lock_orders(tx, [order for order, _ in batch])
    return [
        _add_order_to_quota(tx, order, daily) if order.state == "recorded" else order
        for order, (_, daily) in zip(orders, batch, strict=True)
    ]


def _add_order_to_quota(tx: Tx, order: SkuOrder, daily: DailySpec) -> SkuOrder:
    quota = tx.one(quotas, order.quota_key).as_of(day_in(ZoneInfo(order.zone), tx.now))
    if order.today_only:
        quota = quota.add_for_today(order.draws)
    else:
        quota = quota.add(order.draws, order.per_day, order.per_month)
    tx.put(quotas, quota)
    order = order.mark_completed(quota.day, quota_message(quota, daily).SerializeToString())
    tx.emit(order.user_id, sku_issued_event(order, tx.now))
    return tx.put(sku_orders, order)
