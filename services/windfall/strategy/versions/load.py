"""Reading versions. A version never changes, so its cache can't be stale."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, partial

from cachetools import LRUCache

from windfall.api.award.v1.award_pb2 import Award
from windfall.errors import NotFound
from windfall.runtime import App
from windfall.store import Key, View
from windfall.strategy.codec import NO_AWARD, decode_version
from windfall.strategy.domain.versions import Version
from windfall.strategy.tables import VersionRow, award_copies, current_versions, versions
from windfall.values import Micros

MAX_CACHED_VERSIONS = 256


@dataclass(frozen=True, eq=False)
class PublishedVersion:
    """A version, with its strategy, its number and its copies of the awards."""

    strategy_id: str
    number: int
    created_at: Micros
    version: Version
    awards: Mapping[str, Award]

    @cached_property
    def compact_awards(self) -> dict[str, Award]:
        """The awards without the fields that only a display needs, since one is sent with every draw."""
        compact = {award_id: Award() for award_id in self.awards}
        for award_id, award in compact.items():
            award.CopyFrom(self.awards[award_id])
            for field in ("description", "image", "metadata"):
                award.ClearField(field)
        return {NO_AWARD.id: NO_AWARD} | compact

    @cached_property
    def stock_keys(self) -> set[Key]:
        return {(self.strategy_id, prize.award_id) for prize in self.version.plan.prizes if prize.limited}


async def load_version(app: App, strategy_id: str, number: int) -> PublishedVersion:
    cache = app.singleton(_cache)
    if (published := cache.get((strategy_id, number))) is None:
        row = await get_version_row(app, strategy_id, number)
        published = cache[strategy_id, number] = await app.store.catalog.read(partial(_read_version, row))
    return published


async def get_version_row(app: App, strategy_id: str, number: int) -> VersionRow:
    row = await app.store.catalog.get(versions, (strategy_id, number))
    if row is None:
        raise NotFound(kind="strategy version", id=f"{strategy_id}@{number}")
    return row


async def current_version_number(app: App, strategy_id: str) -> int:
    current = await app.store.catalog.get(current_versions, (strategy_id,))
    if current is None:
        raise NotFound(kind="strategy", id=strategy_id)
    return current.version


def _cache(app: App) -> LRUCache[tuple[str, int], PublishedVersion]:
    return LRUCache(MAX_CACHED_VERSIONS)


def _read_version(row: VersionRow, view: View) -> PublishedVersion:
    of_version = (award_copies.c.strategy_id == row.strategy_id) & (award_copies.c.version == row.version)
    copies = view.select(award_copies, of_version, order_by=[award_copies.c.award_id])
    awards = {copy.award_id: Award.FromString(copy.body) for copy in copies}
    version = decode_version(row.plan, awards.values(), row.seed)
    return PublishedVersion(row.strategy_id, row.version, row.created_at, version, awards)
