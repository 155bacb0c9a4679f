"""Where records are kept: in OpenSearch if the settings name it, and otherwise in SQL."""

from collections.abc import Sequence
from typing import Any, Protocol

from windfall.query.domain.records import Group, Record, Selection
from windfall.query.index.sql import SqlIndex
from windfall.runtime import App
from windfall.settings import Settings
from windfall.store import Store
from windfall.values import Micros


class Index(Protocol):
    """Each method raises Unavailable while its server is away."""

    async def put(self, batch: Sequence[Record]) -> None:
        """Add records or replace them. They can be found when this returns."""

    async def search(self, wanted: Selection, after: Sequence[Any], most: int) -> list[Record]:
        """Newest first, from the one that follows the position `after`."""

    async def group(self, wanted: Selection, step: Micros) -> list[Group]:
        """In no order. Several may be of one kind, prize, unit and step."""

    async def count_users(self, wanted: Selection) -> int: ...

    async def prune(self, indexed_before: Micros) -> int:
        """Gives how many it deleted."""

    async def close(self) -> None: ...


def open_index(settings: Settings, store: Store) -> Index:
    if settings.data or not settings.opensearch_urls:
        return SqlIndex(store)
    from windfall.query.index.opensearch import OpenSearchIndex  # its client is slow to load

    return OpenSearchIndex(settings)


def index_of(app: App) -> Index:
    return app.singleton(_open)


def _open(app: App) -> Index:
    return open_index(app.settings, app.store)
