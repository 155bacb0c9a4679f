"""A service's tables, and the ones that every service has."""

from collections.abc import Callable
from importlib.resources import files
from typing import Any, Literal, NamedTuple

from windfall.store.table import Place, R, Table
from windfall.values import Micros


class Layout(NamedTuple):
    """The topology that this database belongs to. A service with different settings refuses to start."""

    position: str
    databases: int
    tables: int
    growing_to: int = 0  # databases, while a reshard is unfinished


class OutboxRow(NamedTuple):
    """A batch of events. Until `due_at`, other processes leave it to the one that is sending it."""

    id: str
    created_at: Micros
    due_at: Micros
    parcel: bytes


class DeadLetter(NamedTuple):
    id: str
    envelope: bytes
    error: str
    created_at: Micros
    state: Literal["waiting", "replayed", "discarded"] = "waiting"
    actor: str = ""
    reason: str = ""
    resolved_at: Micros | None = None


class SavedValue(NamedTuple):
    """A named text that must survive a restart, such as the last known toggles."""

    name: str
    text: str


class Schema:
    """The tables that one package owns. Its Alembic revisions are in the package's `migrations` folder."""

    def __init__(self, package: str) -> None:
        self.name = package.rpartition(".")[2]
        self.package = package
        self.tables: list[Table[Any]] = []
        self.inherited_rows: dict[Table[Any], Callable[[Any], Any]] = {}

    @property
    def migrations(self) -> str:
        return str(files(self.package) / "migrations")

    def add(self, table: Table[R]) -> Table[R]:
        self.tables.append(table)
        return table

    def catalog(self, name: str, row: type[R], **shape: Any) -> Table[R]:
        """One table for the whole service: definitions, stock, pools."""
        return self.add(Table(name, row, Place.CATALOG, **shape))

    def everywhere(
        self, name: str, row: type[R], inherit: Callable[[R], R] | None = None, **shape: Any
    ) -> Table[R]:
        """One table in each database, for rows about the database itself. When resharding adds a database, it
        fills this table by applying `inherit` to the rows of an existing one."""
        table = self.add(Table(name, row, Place.EVERYWHERE, **shape))
        self.inherited_rows |= {table: inherit} if inherit else {}
        return table

    def shard(self, name: str, row: type[R], **shape: Any) -> Table[R]:
        """One table in each user database: rows that grow with the number of owners."""
        return self.add(Table(name, row, Place.SHARD, **shape))

    def split(self, name: str, row: type[R], **shape: Any) -> Table[R]:
        """Several tables in each user database: rows that grow with every operation."""
        return self.add(Table(name, row, Place.SPLIT, **shape))


base = Schema("windfall.store")
layouts = base.everywhere("layout", Layout, key=("position",))
outbox = base.everywhere("outbox", OutboxRow, key=("id",), indexes=[("due_at",)])
dead_letters = base.catalog(
    "dead_letters", DeadLetter, key=("id",), text=("error", "reason"), indexes=[("state", "created_at")]
)
saved_values = base.catalog("memos", SavedValue, key=("name",), text=("text",))
