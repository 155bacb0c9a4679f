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
    moves_all_columns: bool = False  # a CHECK demands it of a reshard, which keeps out that of release 0.1.0


class OutboxRow(NamedTuple):
    """A batch of events. Until `due_at`, other processes leave it to the one that is sending it."""

    id: str
    created_at: Micros
    due_at: Micros
    parcel: bytes


class DeferredRow(NamedTuple):
    """Events that a consumer has received, and that wait for one user database."""

    shard: int
    created_at: Micros  # 0 if the replica's clock was wrong
    id: str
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


class HistoryRow(NamedTuple):
    """One version of a definition that holds limits."""

    kind: str
    id: str
    unit: str  # of a budget
    number: int
    etag: str
    replaced: str  # the previous version's etag; empty if nothing could be done before this one
    body: bytes
    created_at: Micros
    answered_at: Micros | None = None  # when the call that stored it ended, if that is known


class SummaryPeriod(NamedTuple):
    """The counts and sums of one owner's rows in one period."""

    name: str
    span: Micros
    begins: Micros
    owner: str
    tallies: str  # as JSON


class SummaryProgress(NamedTuple):
    """Says which of a summary's periods hold. Its lock guards them."""

    name: str
    databases: int  # how many there were when the periods were stored
    changes_from: Micros  # the periods and `pending` account for every write that was stamped before this
    pending: str = "[]"  # the stretches of time that are still to be stored, as JSON. The last never ends.
    revision: int = 0
    holder: str = ""
    leased_until: Micros = 0


class LogEntry(NamedTuple):
    """One thing that an operator did. Each entry of a database names the digest of the one before it."""

    number: int
    previous: int
    created_at: Micros
    actor: str
    action: str
    subject: str
    campaign: str
    user_id: str
    reason: str
    old_values: str  # as JSON
    new_values: str
    digest: int = 0  # of the fields above


class LogHead(NamedTuple):
    """A database's latest entry. Its lock guards the log."""

    name: str
    number: int = 0
    digest: int = 0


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
deferred_events = base.catalog("deferred_events", DeferredRow, key=("shard", "created_at", "id"))
dead_letters = base.catalog(
    "dead_letters", DeadLetter, key=("id",), text=("error", "reason"), indexes=[("state", "created_at")]
)
saved_values = base.catalog("memos", SavedValue, key=("name",), text=("text",))
history = base.catalog("history", HistoryRow, key=("kind", "id", "unit", "number"))
summary_periods = base.everywhere(
    "summary_periods",
    SummaryPeriod,
    key=("name", "span", "begins", "owner"),
    text=("tallies",),
    indexes=[("name", "owner", "span", "begins")],
)
summary_progress = base.everywhere("summary_progress", SummaryProgress, key=("name",), text=("pending",))
LOG_ORDER = ("created_at", "number", "digest")
operator_log = base.everywhere(
    "operator_log",
    LogEntry,
    key=("number",),
    text=("subject", "reason", "old_values", "new_values"),
    indexes=[LOG_ORDER, ("user_id", *LOG_ORDER), ("campaign", *LOG_ORDER), ("actor", *LOG_ORDER)],
)
log_heads = base.everywhere("log_heads", LogHead, key=("name",))
