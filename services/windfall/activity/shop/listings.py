"""Items as a user sees them: what is left, what they can afford, and whether a Redeem would be refused."""

import asyncio
from copy import copy
from typing import NamedTuple

from windfall.activity.domain.activity import day_in
from windfall.activity.domain.sku_orders import Purchases
from windfall.activity.shop.catalog import Offer, read_stored_offer, with_shared_stock
from windfall.activity.shop.redeeming import count_codes, require_supply
from windfall.activity.sku_orders.prices import read_balances, require_affordable
from windfall.activity.sku_orders.stock import available, supply_of
from windfall.activity.tables import frozen_users, purchases
from windfall.api.activity.v1 import activity_pb2 as pb
from windfall.errors import Transient, Unavailable, UserFrozen, WindfallError, unwrap
from windfall.rpc import timestamp
from windfall.runtime import App
from windfall.runtime.admission import degraded
from windfall.wire import hide_private_terms, to_error_message


class _Buyer(NamedTuple):
    id: str
    segments: frozenset[str]
    is_frozen: bool
    balances: dict[str, int]
    bought: dict[str, Purchases]  # by item key


async def read_listings(
    app: App, listed: list[pb.Item], user_id: str, segments: frozenset[str]
) -> list[pb.ItemListing]:
    found = await asyncio.gather(*(_find_offer(app, item.id) for item in listed))
    offers = [offer for offer, _ in found]
    codes_left = await count_codes(app, offers)
    buyer = await _read_buyer(app, user_id, segments, offers) if user_id and offers else None
    return [_listing(app, item, *each, codes_left, buyer) for item, each in zip(listed, found, strict=True)]


async def _find_offer(app: App, item_id: str) -> tuple[Offer, Unavailable | None]:
    """A shared stock that can't be read must not keep the page's other items from being listed."""
    offer = await read_stored_offer(app, item_id)
    try:
        return await with_shared_stock(app, offer), None
    except Transient:
        return offer, Unavailable("its shared stock can't be read now")


async def _read_buyer(app: App, user_id: str, segments: frozenset[str], offers: list[Offer]) -> _Buyer:
    shard = app.store.of(user_id)
    state, balances, rows = await asyncio.gather(
        shard.get(frozen_users.table, (user_id,)),
        read_balances(app, user_id),
        shard.get_all(purchases, [(user_id, offer.stock.sku_id) for offer in offers]),
    )
    return _Buyer(
        user_id, segments, bool(state and state.is_frozen), balances, {row.sku_id: row for row in rows if row}
    )


def _listing(
    app: App,
    item: pb.Item,
    offer: Offer,
    outage: Unavailable | None,
    codes_left: dict[str, int],
    buyer: _Buyer | None,
) -> pb.ItemListing:
    now, key, supply = app.clock(), offer.stock.sku_id, supply_of(offer.stock)
    hide_private_terms(award := copy(offer.award.whole))
    award.ClearField("metadata")  # with it, a page could pass the limit on a message
    bought = (buyer.bought if buyer else {}).get(key, Purchases("", key)).as_of(day_in(offer.item.zone, now))
    bounds = available(offer.stock, now), codes_left.get(award.id)
    listing = pb.ItemListing(
        item=item,
        award=award,
        stock_left=offer.stock.left,
        available=min((each for each in bounds if each is not None), default=None),
        next_release_time=timestamp(supply.next_release(now) if supply else None),
        purchases_left=offer.item.purchases_left(bought),
    )
    if buyer:
        listing.affordable = min(buyer.balances.get(unit, 0) // amount for unit, amount in offer.item.prices)
    try:
        unwrap(degraded(app, "exchange") or outage)
        if buyer:
            offer.item.require_for(buyer.segments)
        require_supply(offer, 1, now, codes_left)
        if buyer:
            if buyer.is_frozen:
                raise UserFrozen(user_id=buyer.id)
            offer.item.require_within_limits(bought, 1)
            require_affordable(offer.item.prices, buyer.balances)
    except WindfallError as refusal:
        listing.refusal.CopyFrom(to_error_message(refusal))
    return listing
