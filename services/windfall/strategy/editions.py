"""Versions as they are stored: published once, then read through a cache that can never be stale."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, partial

from cachetools import LRUCache

from windfall.api.award.v1.award_pb2 import Award
from windfall.errors import NotFound
from windfall.runtime import App
from windfall.store import Key, Tx, View
from windfall.strategy.codec import NO_AWARD, PLAN, version_of
from windfall.strategy.domain.rolls import SEED_BYTES
from windfall.strategy.domain.versions import Plan, Version
from windfall.strategy.tables import AwardCopy, Head, VersionRow, award_copies, heads, versions
from windfall.values import Micros

CACHED_EDITIONS = 256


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
        return {NO_AWARD.id: NO_AWARD} | terms

    @cached_property
    def stock_keys(self) -> set[Key]:
        return {(self.strategy_id, prize.award_id) for prize in self.version.plan.prizes if prize.limited}


def publish(tx: Tx, strategy_id: str, plan: Plan, awards: Mapping[str, Award]) -> tuple[int, bool]:
    """The version in force from now on, and whether it is new. The caller holds the strategy's lock."""
    text = PLAN.dump_json(plan).decode()
    bodies = {id: award.SerializeToString(deterministic=True) for id, award in awards.items()}
    head = tx.get(heads, (strategy_id,))
    if head and tx.one(versions, head).digest == _digest(text, bodies):
        return head.version, False
    return succeed(tx, strategy_id, text, bodies), True


def succeed(tx: Tx, strategy_id: str, plan: str, awards: Mapping[str, bytes]) -> int:
    """Retire the version in force, if there is one, for a new one with a seed of its own."""
    if head := tx.get(heads, (strategy_id,)):
        tx.put(versions, tx.one(versions, head)._replace(retired_at=tx.now))
    number = head.version + 1 if head else 1
    seed = tx.random.randbytes(SEED_BYTES)
    tx.add(versions, VersionRow(strategy_id, number, plan, _digest(plan, awards), seed, tx.now))
    for award_id, body in awards.items():
        tx.add(award_copies, AwardCopy(strategy_id, number, award_id, body))
    return tx.put(heads, Head(strategy_id, number)).version


async def find_version(app: App, strategy_id: str, number: int) -> VersionRow:
    row = await app.store.catalog.get(versions, (strategy_id, number))
    if row is None:
        raise NotFound(kind="strategy version", id=f"{strategy_id}@{number}")
    return row


async def current_number(app: App, strategy_id: str) -> int:
    head = await app.store.catalog.get(heads, (strategy_id,))
    if head is None:
        raise NotFound(kind="strategy", id=strategy_id)
    return head.version


async def edition_of(app: App, strategy_id: str, number: int) -> Edition:
    cache = app.singleton(_cache)
    if (edition := cache.get((strategy_id, number))) is None:
        row = await find_version(app, strategy_id, number)
        edition = cache[strategy_id, number] = await app.store.catalog.read(partial(_read, row))
    return edition


def _cache(app: App) -> LRUCache[tuple[str, int], Edition]:
    return LRUCache(CACHED_EDITIONS)


def _digest(plan: str, awards: Mapping[str, bytes]) -> str:
    return hashlib.sha256(b"".join([plan.encode(), *map(awards.__getitem__, sorted(awards))])).hexdigest()


def _read(row: VersionRow, view: View) -> Edition:
    of_version = (award_copies.c.strategy_id == row.strategy_id) & (award_copies.c.version == row.version)
    copies = view.select(award_copies, of_version, order_by=[award_copies.c.award_id])
    awards = {copy.award_id: Award.FromString(copy.body) for copy in copies}
    version = version_of(row.plan, awards.values(), row.seed)
    return Edition(row.strategy_id, row.version, row.created_at, version, awards)
