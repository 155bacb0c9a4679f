"""One process's services: their server, relays, consumers and workers."""

import asyncio
import contextlib
import logging
from collections.abc import Awaitable, Callable, Iterator, Sequence
from functools import partial
from inspect import getmodule
from random import Random, SystemRandom
from typing import Any, Self

import grpc
from google.protobuf.descriptor import MethodDescriptor
from pydantic.alias_generators import to_snake

from windfall.api.events.v1.events_pb2 import Envelope
from windfall.client import Tls
from windfall.concurrency import wait_for_background_tasks
from windfall.concurrency.retry import jittered
from windfall.errors import Transient
from windfall.events import Consumer, kafka
from windfall.events.broadcast import BroadcastReader, Listener
from windfall.events.deferred import DeferredEvents
from windfall.events.reader import ConsumerReader
from windfall.events.relay import Publish, Relay
from windfall.gates import Gates
from windfall.rpc.handlers import RpcFunction
from windfall.rpc.server import Server
from windfall.runtime import monitoring
from windfall.runtime.admin.caller import CallerAdmin
from windfall.runtime.admin.dead_letters import DeadLetterAdmin
from windfall.runtime.admin.log import LogAdmin
from windfall.runtime.admin.reports import ADMIN_API, ReportAdmin, RunningServices
from windfall.runtime.admin.sources import SourceAdmin
from windfall.runtime.admin.toggle_log import ToggleLog
from windfall.runtime.admin.toggles import ToggleAdmin
from windfall.runtime.admin.users import UserAdmin
from windfall.runtime.clock_check import ClockCheck
from windfall.runtime.peers import Peers
from windfall.runtime.service import App, Service
from windfall.settings import Settings
from windfall.store import Database, Store
from windfall.store.polls import has_layout
from windfall.store.starting import verify_reachable
from windfall.telemetry import metrics
from windfall.tokens import Keys
from windfall.values import Clock, origin_of, system_clock

log = logging.getLogger(__name__)

PEER_ATTEMPTS = 2  # enough to reach another replica; more would multiply the caller's own retries
PROBE_SECONDS = 2
LAST_SEND_SECONDS = 2


class Node:
    """Serves while it is entered. Leaving it drains calls in flight; the outbox keeps whatever is unsent."""

    def __init__(
        self,
        settings: Settings,
        services: Sequence[Service],
        *,
        clock: Clock = system_clock,
        machine_clock: Clock = system_clock,
        random: Random | None = None,
        interceptors: Sequence[grpc.aio.ServerInterceptor] = (),
        extend_site: Callable[[Any, str], None] = lambda site, address: None,
    ) -> None:
        """The services decide by `clock`, which a test may move. `machine_clock` must agree with MySQL's.

        `extend_site` adds routes beside a service's pages. It gets the site, and this node's gRPC address.
        """
        self.settings = settings
        self.apps: dict[str, App] = {}
        self.consumers: dict[str, Consumer[App]] = {}
        self.web_address = ""
        self._services = services
        self.listeners: list[Listener[App]] = []
        self._clock_check = ClockCheck(machine_clock, settings.max_clock_skew_seconds)
        self._clock = self._clock_check.checked(clock)
        self._random = random or SystemRandom()
        self._interceptors, self._extend_site = interceptors, extend_site
        self._readers: list[ConsumerReader] = []
        self._relays: list[Relay] = []
        self._rounds: list[Callable[[], Awaitable[bool]]] = [self._keep_time, self._report_health]
        self._woken = asyncio.Event()
        self._cleanup = contextlib.AsyncExitStack()

    async def __aenter__(self) -> Self:
        async with self._cleanup:
            self._keys = Keys(self.settings)
            self._server = Server(
                self.settings, self._keys, self._interceptors, self._clock_check.require_right
            )
            self.address = self._server.address
            gates = Gates(self.settings)
            self._cleanup.push_async_callback(gates.close)
            self.toggle_admin = ToggleAdmin(self.settings, self._clock)
            for service in self._services:
                self._mount(service, gates)
            self._start_clock_check()
            await self._mount_admin()
            for service in self._services:
                pages = await self._cleanup.enter_async_context(service.lifespan(self.apps[service.name]))
                self.web_address = pages or self.web_address
            await self._server.start()
            await self._report_health()
            self._cleanup.push_async_callback(
                self._stop, [asyncio.create_task(self._repeat(r)) for r in self._rounds]
            )
            self._cleanup = self._cleanup.pop_all()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._cleanup.aclose()

    async def wake(self) -> None:
        """Have every worker look for work now, as after a jump of the clock."""
        self._woken.set()
        self._woken = asyncio.Event()

    async def _keep_time(self) -> bool:
        """Idle workers wake together, so that their questions share a statement."""
        await asyncio.sleep(jittered(self.settings.worker_interval_seconds))
        await self.wake()
        return True

    def _start_clock_check(self) -> None:
        if not self.settings.data:
            catalog = next(iter(self.apps.values())).store.catalog  # all catalogs are on one server
            self._clock_check.start(catalog)
            self._rounds.append(partial(self._clock_check.run_once, catalog))

    async def _mount_admin(self) -> None:
        await self.toggle_admin.start(next(iter(self.apps.values())).store.catalog)
        self._cleanup.push_async_callback(self.toggle_admin.close)
        self._rounds.append(self.toggle_admin.save)
        running = RunningServices({service.name: service for service in self._services}, self.apps)
        toggle_log = ToggleLog(self.toggle_admin, self.apps)
        self._rounds.append(toggle_log.run_once)
        handlers = (
            ReportAdmin(running),
            LogAdmin(running, toggle_log),
            DeadLetterAdmin(running, self.consumers),
            UserAdmin(running),
            SourceAdmin(running),
            CallerAdmin(self.settings),
            self.toggle_admin,
        )
        self._server.mount(ADMIN_API, partial(_function_for, handlers))
        if self.settings.metrics_listen:
            self._cleanup.enter_context(monitoring.serving_metrics(self.settings.metrics_listen))
            self._rounds.append(partial(monitoring.read_process, self._readings))
            self._rounds.append(partial(monitoring.read_consumers, self._readers))
            for service, app in zip(self._services, self.apps.values(), strict=True):
                self._rounds += [
                    partial(monitoring.read_database, service, app, db) for db in app.store.databases
                ]

    def _readings(self) -> Iterator[metrics.Reading]:
        yield metrics.CLOCK_WRONG.reading(not self._clock_check.is_right())
        yield metrics.TOGGLES_IGNORED.reading(len(self.toggle_admin.toggles.ignored))
        if self.toggle_admin.source:
            yield metrics.ZOOKEEPER_CONNECTED.reading(self.toggle_admin.source.connected)

    def _mount(self, service: Service, gates: Gates) -> None:
        store = Store(self.settings, service.schema, self._clock, self._random)
        self._cleanup.callback(store.close)
        verify_reachable(store)
        origin = origin_of(service.name)
        peers = Peers(
            self.settings.peers or self.address,
            origin=origin,
            attempts=PEER_ATTEMPTS,
            token=self._keys.own_token(origin) if self._keys else "",
            tls=Tls.of(self.settings),
        )
        self._cleanup.push_async_callback(peers.close)
        if self.settings.peers:
            self._rounds.append(peers.keep_alive)
        app = self.apps[service.name] = App(
            self.settings,
            store,
            peers,
            gates,
            self.toggle_admin.toggles,
            self._clock,
            self._random,
            lambda site: self._extend_site(site, self.address),
        )

        self._server.mount(service.api, lambda rpc: partial(_function_for(service.rpc, rpc), app))
        publish = self._publisher(service)
        lease_clock = self._clock_check.checked(system_clock)
        relays = [Relay(each, publish, lease_clock) for each in store.databases]
        self._relays += relays
        self._rounds += [work for relay in relays for work in (relay.run_once, relay.sweep)]
        self._rounds += [partial(worker, app) for worker in service.workers]
        if service.subscriptions:
            deferred = DeferredEvents(store, self._clock)
            consumer = Consumer(service.name, app, service.subscriptions, store.catalog, deferred)
            self._rounds.append(consumer.resume_deferred)
            self._subscribe(consumer)
        if service.broadcasts:
            self._listen(Listener(service.name, app, service.broadcasts))

    def _publisher(self, service: Service) -> Publish:
        if self.settings.data:
            return self._deliver_directly
        publisher = kafka.Publisher(self.settings, service.name, self.apps[service.name].store.catalog)
        self._cleanup.callback(publisher.close)
        return publisher.publish

    def _subscribe(self, consumer: Consumer[App]) -> None:
        self.consumers[consumer.name] = consumer
        if not self.settings.data:
            reader = ConsumerReader(self.settings, consumer, self.apps[consumer.name].store.catalog)
            self._cleanup.push_async_callback(reader.close)
            self._readers.append(reader)
            self._rounds.append(reader.run_once)

    def _listen(self, listener: Listener[App]) -> None:
        self.listeners.append(listener)
        if not self.settings.data:
            reader = BroadcastReader(self.settings, listener)
            self._cleanup.push_async_callback(reader.close)
            self._rounds.append(reader.run_once)

    async def _deliver_directly(self, envelopes: list[Envelope]) -> None:
        for listener in self.listeners:
            await listener.deliver(envelopes)
        for consumer in self.consumers.values():
            await consumer.deliver(envelopes)

    async def _repeat(self, run_once: Callable[[], Awaitable[bool]]) -> None:
        while True:
            more, woken = False, self._woken
            try:
                more = await run_once()
            except Transient as error:
                log.warning("background work waits: %s", error)
            except Exception:
                log.exception("background work failed")
            await (asyncio.sleep(0) if more else woken.wait())

    async def _report_health(self) -> bool:
        ready = {ADMIN_API.full_name: True}
        for service in self._services:
            store = self.apps[service.name].store
            ready[service.api.full_name] = all(
                await asyncio.gather(_answers(store.catalog), _any_answers(*store.shards))
            )
        await self._server.report(ready if self._clock_check.is_right() else dict.fromkeys(ready, False))
        return False

    async def _stop(self, tasks: list[asyncio.Task[Any]]) -> None:
        await self._server.drain(self.settings.drain_seconds)
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks, timeout=LAST_SEND_SECONDS)
        await wait_for_background_tasks(self.settings.drain_seconds)
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(LAST_SEND_SECONDS):
                await asyncio.gather(*(relay.finish() for relay in self._relays))


def _function_for(owners: Sequence[object], rpc: MethodDescriptor) -> RpcFunction:
    """The one function that is named after the RPC. A name that a module only imports does not count."""
    name = to_snake(rpc.name)
    found: list[RpcFunction] = [
        function
        for owner in owners
        if (function := getattr(owner, name, None)) and getmodule(function) is getmodule(owner)
    ]
    if len(found) != 1:
        raise LookupError(f"{rpc.full_name} needs one function named {name}, and has {len(found)}")
    return found[0]


async def _any_answers(first: Database, *others: Database) -> bool:
    """With one shard down, the others' users can still be served. They are tried only if there is doubt."""
    answers = await _answers(first)
    if answers and first.has_just_committed:
        return True
    return any(await asyncio.gather(*map(_answers, others))) or answers


async def _answers(database: Database) -> bool:
    try:
        async with asyncio.timeout(PROBE_SECONDS):
            return await has_layout(database) and await database.can_write()
    except (Transient, TimeoutError):
        return False
