"""A service's tables, and the ones that every service has."""

from importlib.resources import files
from typing import Any, NamedTuple

from windfall.store.table import Place, R, Table
from windfall.values import Micros


class Layout(NamedTuple):
    """What this database was created as, so that a service given another topology refuses to start."""

    position: str
    databases: int
    tables: int


class Unsent(NamedTuple):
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


class Memo(NamedTuple):
    name: str
    text: str


class Schema:
    """The tables that one package owns. Its Alembic revisions are in the package's `migrations` folder."""

    def __init__(self, package: str) -> None:
        self.name = package.rpartition(".")[2]
        self.package = package
        self.tables: list[Table[Any]] = []

    @property
    def migrations(self) -> str:
        return str(files(self.package) / "migrations")

    def add(self, table: Table[R]) -> Table[R]:
        self.tables.append(table)
        return table

    def catalog(self, name: str, row: type[R], **shape: Any) -> Table[R]:
        """One table for the whole service: definitions, stock, pools."""
        return self.add(Table(name, row, Place.CATALOG, **shape))

    def everywhere(self, name: str, row: type[R], **shape: Any) -> Table[R]:
        """One table in each database, for rows that are about the database and not about a user."""
        return self.add(Table(name, row, Place.EVERYWHERE, **shape))

    def shard(self, name: str, row: type[R], **shape: Any) -> Table[R]:
        """One table in each user database: rows that grow with the number of owners."""
        return self.add(Table(name, row, Place.SHARD, **shape))

    def split(self, name: str, row: type[R], **shape: Any) -> Table[R]:
        """Several tables in each user database: rows that grow with every operation."""
        return self.add(Table(name, row, Place.SPLIT, **shape))


base = Schema("windfall.store")
layouts = base.everywhere("layout", Layout, key=("position",))
outbox = base.everywhere("outbox", Unsent, key=("id",), indexes=[("due_at",)])
dead_letters = base.catalog("dead_letters", DeadLetter, key=("id",), text=("error",))
memos = base.catalog("memos", Memo, key=("name",), text=("text",))
