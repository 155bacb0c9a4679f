from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass, field
from random import Random
from types import ModuleType
from typing import Any, TypeVar

from google.protobuf.descriptor import ServiceDescriptor
from google.protobuf.message import Message

from windfall.audit import Fact
from windfall.client import AsyncClient
from windfall.events import Subscription
from windfall.gates import Gates
from windfall.runtime.reports import Figure, Period, RequestRecord
from windfall.settings import Settings
from windfall.store import Schema, Store, View
from windfall.telemetry.metrics import Reading
from windfall.toggles import Toggles
from windfall.values import SECOND, Clock, Micros

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class App:
    """All that a running service can reach."""

    settings: Settings
    store: Store
    peers: AsyncClient
    gates: Gates
    toggles: Toggles
    clock: Clock
    random: Random
    _parts: dict[object, Any] = field(default_factory=dict)

    def singleton(self, make: Callable[["App"], T]) -> T:
        """This service's one cache, batcher or gate of a kind, made on first use."""
        if make not in self._parts:
            self._parts[make] = make(self)
        part: T = self._parts[make]
        return part

    def abandoned_before(self) -> Micros:
        """Unfinished work from before this moment is the completers'."""
        return self.clock() - int(self.settings.completer_delay_seconds * SECOND)


@dataclass(frozen=True)
class Service:
    """All that the runtime needs to know about a service.

    For each RPC FooBar of `api`, one of the `rpc` modules has `async def foo_bar(app, call, request)`.
    A worker is one round of background work, and returns whether more is waiting. `audit`, `figures`,
    `find_request`, `readings` and `past_events` each look at one database at a time. One replica applies an
    event of `subscriptions`, and every replica hears one of `broadcasts`. `lifespan` lasts while the service
    runs, and gives the address of its pages.
    """

    schema: Schema
    api: ServiceDescriptor
    rpc: Sequence[ModuleType]
    audit: Callable[[View], Iterable[Fact]]
    subscriptions: Sequence[Subscription[App, Any]] = ()
    workers: Sequence[Callable[[App], Awaitable[bool]]] = ()
    calls: Sequence[str] = ()  # the services that it needs to reach
    figures: Callable[[View, Period], Iterable[Figure]] = lambda view, period: ()
    find_request: Callable[[View, str, str], Iterable[RequestRecord]] = lambda view, user_id, request_id: ()
    readings: Callable[[View], Iterable[Reading]] = lambda view: ()
    past_events: Callable[[View], Iterable[Message]] = lambda view: ()  # those that the index is built from
    broadcasts: Sequence[Subscription[App, Any]] = ()
    lifespan: Callable[[App], AbstractAsyncContextManager[str]] = lambda app: nullcontext("")

    @property
    def name(self) -> str:
        return self.schema.name
