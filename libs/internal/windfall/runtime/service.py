"""`Service` is what a service declares to the runtime, and `App` is what the runtime gives it."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass, field
from random import Random
from types import ModuleType
from typing import Any, NamedTuple, TypeVar

from google.protobuf.descriptor import ServiceDescriptor
from google.protobuf.message import Message

from windfall.audit import Fact
from windfall.audit.excerpts import Rows
from windfall.audit.limits import Limit, Use
from windfall.client import AsyncClient
from windfall.events import Subscription
from windfall.gates import Gates
from windfall.runtime.reports import Figure, ReportScope, RequestRecord
from windfall.runtime.sources import Source, SourceDetails
from windfall.settings import Settings
from windfall.store import Database, Schema, Store, View
from windfall.store.freezes import FreezeState
from windfall.telemetry.metrics import Reading
from windfall.toggles import Toggles
from windfall.values import SECOND, Clock, Micros

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class App:
    """The dependencies of a running service."""

    settings: Settings
    store: Store
    peers: AsyncClient
    gates: Gates
    toggles: Toggles
    clock: Clock
    random: Random
    extend_site: Callable[[Any], None] = lambda site: None  # a service that has pages passes it their site
    _singletons: dict[object, Any] = field(default_factory=dict)

    def singleton(self, make: Callable[["App"], T]) -> T:
        """This service's one cache, batcher or gate of a kind, made on first use."""
        if make not in self._singletons:
            self._singletons[make] = make(self)
        instance: T = self._singletons[make]
        return instance

    def abandoned_before(self) -> Micros:
        """Recovery workers resume the sagas that were last tried before this moment."""
        return self.clock() - int(self.settings.completer_delay_seconds * SECOND)


class PastEvent(NamedTuple):
    """An event that another service consumes, rebuilt from its producer's records."""

    user_id: str
    event: Message
    happened_at: Micros


async def no_readings(database: Database) -> list[Reading]:
    return []


@dataclass(frozen=True)
class Service:
    """All that the runtime needs to know about a service.

    For each RPC FooBar of `api`, one of the `rpc` modules has `async def foo_bar(app, call, request)`. A
    worker does one round of background work, and returns whether more is waiting.

    `audit`, `figures`, `find_request`, `readings` and `past_events` each read one database at a time. One
    replica applies each event of `subscriptions`, and every replica receives each event of `broadcasts`.
    `lifespan` is entered while the service runs, and yields the address of its web pages, if it has any.
    """

    schema: Schema
    api: ServiceDescriptor
    rpc: Sequence[ModuleType]
    audit: Callable[[View], Iterable[Fact]]
    subscriptions: Sequence[Subscription[App, Any]] = ()
    workers: Sequence[Callable[[App], Awaitable[bool]]] = ()
    # The services that it can't start without. One that only a later feature calls is left out, as adding it
    # would stop a deployment whose WINDFALL_PEERS was enough before.
    calls: Sequence[str] = ()
    figures: Callable[[View, ReportScope], Iterable[Figure]] = lambda view, scope: ()
    find_request: Callable[[View, str, str], Iterable[RequestRecord]] = lambda view, user_id, request_id: ()
    readings: Callable[[Database], Awaitable[Iterable[Reading]]] = no_readings
    past_events: Callable[[View], Iterable[PastEvent]] = lambda view: ()  # for repairs and reindexing
    # For repairs: whether each of these events of `subscriptions` has had its effect.
    are_applied: Callable[[Settings, Store, list[Any]], Awaitable[list[bool]]] | None = None
    broadcasts: Sequence[Subscription[App, Any]] = ()
    lifespan: Callable[[App], AbstractAsyncContextManager[str]] = lambda app: nullcontext("")
    limits: Callable[[View], Iterable[Limit]] = lambda view: ()  # for the audit, from the catalog
    limit_uses: Callable[[View], Iterable[Use]] = lambda view: ()  # for the audit, from each database
    # The rows that may have changed since a moment, in groups. Without this, a routine audit reads them all.
    recent_rows: Callable[[View, Micros], Iterable[Sequence[Rows]]] | None = None
    apply_freezes: Callable[[Store, list[FreezeState]], Awaitable[None]] | None = None
    # Removes one user's personal data, for an erasure that was recorded at that time. It may be repeated.
    erase_user: Callable[[App, str, Micros], Awaitable[None]] | None = None
    # For a user's history: names the things for which the service moved their credit.
    describe_sources: Callable[[App, str, list[Source]], Awaitable[SourceDetails]] | None = None

    @property
    def name(self) -> str:
        return self.schema.name
