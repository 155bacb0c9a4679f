"""GrantDraws and Exchange: record a SKU order, then see it through."""

from typing import NamedTuple

from windfall.activity.definitions import Offer, find_offer
from windfall.activity.domain.activity import Sku
from windfall.activity.domain.orders import Operation, Purchases, SkuOrder
from windfall.activity.domain.quota import Quota
from windfall.activity.fulfil import fulfil
from windfall.activity.gate import sold_out
from windfall.activity.issue import issue
from windfall.activity.tables import purchases, quotas, sku_orders
from windfall.api.errors.v1.errors_pb2 import Error
from windfall.concurrency import shielded
from windfall.errors import (
    LimitExceeded,
    NotFound,
    Outcome,
    Refusal,
    SkuNotForSale,
    SkuSoldOut,
    WindfallError,
)
from windfall.runtime import App
from windfall.store import IdempotencyKey, Key, Tx, digest, previous_result
from windfall.wire import from_error_message, to_error_message


class Wish(NamedTuple):
    request: IdempotencyKey
    operation: Operation
    user_id: str
    sku_id: str

    @classmethod
    def of(cls, origin: str, request_id: str, operation: Operation, user_id: str, sku_id: str) -> "Wish":
        return cls(IdempotencyKey(origin, request_id, digest(sku_id)), operation, user_id, sku_id)

    @property
    def key(self) -> Key:
        return self.user_id, self.request.origin, self.operation, self.request.id


class Attempt(NamedTuple):
    wish: Wish
    offer: Outcome[Offer]  # a failure waits until the request is known not to be a replay
    sold_out: bool = False


class Ordered(NamedTuple):
    order: SkuOrder
    replayed: bool


async def place(app: App, wish: Wish, *, critical: bool = False) -> Ordered:
    """The order, completed or turned down. A refusal that leaves no order is raised."""
    attempt = await _prepare(app, wish)
    order, replayed = await app.store.of(wish.user_id).write(record, attempt, critical=critical)
    return Ordered(order if order.tried_at is None else await shielded(fulfil(app, order)), replayed)


def require_completed(order: SkuOrder) -> None:
    if order.state != "completed":
        raise from_error_message(Error.FromString(order.answer))


async def _prepare(app: App, wish: Wish) -> Attempt:
    try:
        offer = await find_offer(app, wish.sku_id)
        gone = await sold_out(app, offer.stock) if wish.operation == "exchange" else offer.stock.left == 0
    except WindfallError as error:
        return Attempt(wish, error)
    return Attempt(wish, offer, gone)


def record(tx: Tx, attempts: list[Attempt]) -> list[Outcome[Ordered]]:
    # A quota row is made with its first order, and guards all of them from then on.
    owners = [
        Quota(wish.user_id, offer.activity.id)
        for wish, offer, gone in attempts
        if isinstance(offer, Offer) and not (gone and wish.operation == "exchange")
    ]
    tx.claim(quotas, owners)
    tx.load(sku_orders, [each.wish.key for each in attempts])
    tx.load(purchases, [(wish.user_id, wish.sku_id) for wish, *_ in attempts if wish.operation == "exchange"])
    return tx.each(attempts, _record)


def _record(tx: Tx, attempt: Attempt) -> Outcome[Ordered]:
    wish, offer, gone = attempt
    if order := previous_result(tx, sku_orders, wish.key, wish.request):
        return Ordered(order, replayed=True)
    if isinstance(offer, WindfallError):
        return offer
    start = _exchange if wish.operation == "exchange" else _grant
    return Ordered(start(tx, wish, offer, gone), replayed=False)


def _exchange(tx: Tx, wish: Wish, offer: Offer, gone: bool) -> SkuOrder:
    if offer.sku is None:
        raise NotFound(kind="sku", id=wish.sku_id)
    offer.activity.require_open(tx.now)
    if not offer.sku.price:
        raise SkuNotForSale(sku_id=wish.sku_id)
    if gone:
        raise SkuSoldOut(sku_id=wish.sku_id)
    before = tx.get(purchases, (wish.user_id, wish.sku_id)) or Purchases(wish.user_id, wish.sku_id)
    if offer.sku.purchase_limit and before.bought >= offer.sku.purchase_limit:
        raise LimitExceeded(what=f"purchases of {wish.sku_id!r}", limit=offer.sku.purchase_limit)
    tx.put(purchases, before._replace(bought=before.bought + 1))
    return _add(tx, wish, offer, offer.sku)


def _grant(tx: Tx, wish: Wish, offer: Offer, gone: bool) -> SkuOrder:
    sku = offer.sku or Sku(wish.sku_id, draws=0, per_day=0, per_month=0)
    order = _add(tx, wish, offer, sku._replace(price=0, unit=""))
    if offer.sku is None:
        return _turn_down(tx, order, NotFound(kind="sku", id=wish.sku_id))
    if gone:
        return _turn_down(tx, order, SkuSoldOut(sku_id=wish.sku_id))
    return order if order.limited else issue(tx, order, offer.activity.daily)


def _turn_down(tx: Tx, order: SkuOrder, refusal: Refusal) -> SkuOrder:
    """A refused grant is remembered: a rebate asks by call and by event, and both must get one answer."""
    error = to_error_message(refusal).SerializeToString()
    return tx.put(sku_orders, order.start_cancelling(error).finish_cancelling(refunded=0))


def _add(tx: Tx, wish: Wish, offer: Offer, sku: Sku) -> SkuOrder:
    order = SkuOrder(
        user_id=wish.user_id,
        origin=wish.request.origin,
        operation=wish.operation,
        request_id=wish.request.id,
        digest=wish.request.digest,
        id=tx.new_id(),
        sku_id=sku.id,
        activity_id=offer.activity.id,
        campaign=offer.activity.campaign,
        draws=sku.draws,
        per_day=sku.per_day,
        per_month=sku.per_month,
        price=sku.price,
        unit=sku.unit,
        limited=offer.stock.total is not None,
        today_only=sku.today_only,
        zone=offer.activity.zone.key,
        day=offer.activity.day(tx.now),
        created_at=tx.now,
        tried_at=tx.now,
    )
    return tx.add(sku_orders, order)
