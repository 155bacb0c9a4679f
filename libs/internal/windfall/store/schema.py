"""A service's tables, and the ones that every service has."""

from collections.abc import Callable
from importlib.resources import files
from typing import Any, Literal, NamedTuple

from windfall.store.table import Place, R, Table
from windfall.values import Micros


class Layout(NamedTuple):
    """What this database was created as, so that a service given another topology refuses to start."""

    position: str
    databases: int
    tables: int
    growing_to: int = 0  # databases, while a reshard is unfinished


class OutboxRow(NamedTuple):
    """A parcel of events. Until `due_at`, the process that holds it is left to send it."""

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


class Memo(NamedTuple):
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
        """One table in each database, for rows that are about the database and not about a user. With
        `inherit`, a database that resharding adds starts with what that makes of another's rows."""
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
memos = base.catalog("memos", Memo, key=("name",), text=("text",))
