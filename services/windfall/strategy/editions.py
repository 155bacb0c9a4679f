"""Versions as they are stored: published once, then read through a cache that can never be stale."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, partial

from cachetools import LRUCache
from pydantic import TypeAdapter

from windfall.api.award.v1.award_pb2 import Award
from windfall.errors import NotFound
from windfall.runtime import App
from windfall.store import Key, Tx, View
from windfall.strategy.domain.prizes import Payout
from windfall.strategy.domain.rolls import SEED_BYTES
from windfall.strategy.domain.versions import Plan, Version
from windfall.strategy.tables import AwardCopy, Head, VersionRow, award_copies, heads, versions
from windfall.values import Micros

CACHED_EDITIONS = 256

_PLAN = TypeAdapter(Plan)


@dataclass(frozen=True, eq=False)
class Edition:
    """A version, with its place in its strategy and its copies of the awards."""

    strategy_id: str
    number: int
    created_at: Micros
    version: Version
    awards: Mapping[str, Award]

    @cached_property
    def terms(self) -> dict[str, Award]:
        """The awards without what only a display needs, since one travels with every draw."""
        terms = {award_id: Award() for award_id in self.awards}
        for award_id, award in terms.items():
            award.CopyFrom(self.awards[award_id])
            for display in ("description", "image", "metadata"):
                award.ClearField(display)
        return terms

    @cached_property
    def stock_keys(self) -> set[Key]:
        return {(self.strategy_id, prize.award_id) for prize in self.version.plan.prizes if prize.limited}


def publish(tx: Tx, strategy_id: str, plan: Plan, awards: Mapping[str, Award]) -> tuple[int, bool]:
    """The version in force from now on, and whether it is new. The caller holds the strategy's lock."""
    text = _PLAN.dump_json(plan)
    bodies = {id: award.SerializeToString(deterministic=True) for id, award in sorted(awards.items())}
    digest = hashlib.sha256(b"".join([text, *bodies.values()])).hexdigest()
    head = tx.get(heads, (strategy_id,))
    if head and tx.one(versions, head).digest == digest:
        return head.version, False
    number = head.version + 1 if head else 1
    seed = tx.random.randbytes(SEED_BYTES)
    tx.add(versions, VersionRow(strategy_id, number, text.decode(), digest, seed, tx.now))
    for award_id, body in bodies.items():
        tx.add(award_copies, AwardCopy(strategy_id, number, award_id, body))
    tx.put(heads, Head(strategy_id, number))
    return number, True


async def current_number(app: App, strategy_id: str) -> int:
    head = await app.store.catalog.get(heads, (strategy_id,))
    if head is None:
        raise NotFound(kind="strategy", id=strategy_id)
    return head.version


async def edition_of(app: App, strategy_id: str, number: int) -> Edition:
    cache = app.own(_cache)
    if (edition := cache.get((strategy_id, number))) is None:
        edition = await app.store.catalog.read(partial(_read, strategy_id, number))
        cache[strategy_id, number] = edition
    return edition


def _cache(app: App) -> LRUCache[tuple[str, int], Edition]:
    return LRUCache(CACHED_EDITIONS)


def _read(strategy_id: str, number: int, view: View) -> Edition:
    row = view.get(versions, (strategy_id, number))
    if row is None:
        raise NotFound(kind="strategy version", id=f"{strategy_id}@{number}")
    copies = view.select(
        award_copies, award_copies.c.strategy_id == strategy_id, award_copies.c.version == number
    )
    awards = {copy.award_id: Award.FromString(copy.body) for copy in copies}
    payouts = {
        id: Payout(award.credit.min, award.credit.max)
        for id, award in awards.items()
        if award.HasField("credit")
    }
    version = Version(_PLAN.validate_json(row.plan), payouts, row.seed)
    return Edition(strategy_id, number, row.created_at, version, awards)
