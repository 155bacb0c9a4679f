"""The index of records: in OpenSearch if the settings name it, and otherwise in SQL."""

from collections.abc import Sequence
from typing import Any, Protocol

from windfall.query.domain.records import Ranking, Record, RecordFilter, RecordGroup, UserTally
from windfall.query.index.sql import SqlIndex
from windfall.runtime import App
from windfall.settings import Settings
from windfall.store import Store
from windfall.values import Micros


class RecordIndex(Protocol):
    """Each method raises Unavailable while its server is down."""

    async def put(self, batch: Sequence[Record]) -> None:
        """Add records or replace them. They can be found when this returns."""

    async def absent(self, batch: Sequence[Record]) -> list[Record]:
        """Returns those of the records that the index lacks."""

    async def search(self, record_filter: RecordFilter, after: Sequence[Any], limit: int) -> list[Record]:
        """Returns records newest first, starting after the position `after`."""

    async def group(self, record_filter: RecordFilter, step: Micros) -> list[RecordGroup]:
        """Returns groups in no order. Several may share a kind, prize, unit and step. The filter may name
        only kinds, a period and an activity."""

    async def count_users(self, record_filter: RecordFilter) -> int: ...

    async def rank_users(
        self, record_filter: RecordFilter, ranking: Ranking, unit: str, limit: int
    ) -> list[UserTally]:
        """Returns the top of the ranking. The filter may name only a period and an activity."""

    async def prune(self, indexed_before: Micros) -> int:
        """Deletes the records last written before this time, and returns how many."""

    async def drop(self, campaign: str, before: Micros) -> int:
        """Deletes the campaign's records of earlier times, and returns how many."""

    async def close(self) -> None: ...


def open_index(settings: Settings, store: Store) -> RecordIndex:
    if settings.data or not settings.opensearch_urls:
        return SqlIndex(store)
    from windfall.query.index.opensearch import OpenSearchIndex  # its client is slow to load

    return OpenSearchIndex(settings)


def index_of(app: App) -> RecordIndex:
    return app.singleton(_open)


def _open(app: App) -> RecordIndex:
    return open_index(app.settings, app.store)
