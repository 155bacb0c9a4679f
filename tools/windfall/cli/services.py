"""Loading the registered services, and preparing their storage."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

import filelock

from windfall import registry
from windfall.client.target import Target
from windfall.events.topics import create_topics
from windfall.runtime import Service
from windfall.runtime.node import Node
from windfall.settings import CannotStart, Settings
from windfall.store import Store, migrating

NAMES = registry.NAMES


def load(names: Sequence[str] = NAMES) -> list[Service]:
    """Imported by name, so that a process holds only the services that it runs."""
    if unknown := [name for name in names if name not in NAMES]:
        raise CannotStart(f"there is no service {unknown[0]!r}; choose from {', '.join(NAMES)}")
    return [import_module(f"windfall.{name}.service").SERVICE for name in dict.fromkeys(names)]


def prepare(settings: Settings, services: Sequence[Service]) -> list[str]:
    """Migrate the services' databases and create the topics. Returns the services that changed."""
    changed = []
    for service in services:
        with closing(Store(settings, service.schema)) as store:
            if migrating.migrate(store):
                changed.append(service.name)
    if not settings.data:
        create_topics(settings, NAMES)
    return changed


def require_peers(settings: Settings, services: Sequence[Service]) -> None:
    local = {service.name for service in services}
    for service in services:
        for peer in service.calls:
            if not (Target(settings.peers).knows(peer) if settings.peers else peer in local):
                raise CannotStart(f"{service.name} calls {peer}: give its address in WINDFALL_PEERS")


def embedded_settings(data: Path, port: int = 0, web_port: int = 0) -> Settings:
    """Settings for the embedded form, which ignores the servers and keys that the environment names."""
    unused = ("peers", "redis_url", "probe_listen", "metrics_listen", "jwks_", "jwt_", "tls")
    defaults = {
        name: field.default for name, field in Settings.model_fields.items() if name.startswith(unused)
    }
    return Settings(data=data, listen=f"127.0.0.1:{port}", web_listen=f"127.0.0.1:{web_port}", **defaults)


def embedded_node(settings: Settings, services: Sequence[Service], player: Path | None = None) -> Node:
    """Its web port also has the HTTP API and the console. In production only `windfall gateway` does."""
    # No other process needs all that these import.
    from windfall.cli.gateway import add_routes
    from windfall.cli.player_page import add_page

    def extend_site(site: Any, target: str) -> None:
        add_routes(settings, site, target)
        if player:
            add_page(site, player)

    return Node(settings, services, extend_site=extend_site)


def require_data(data: Path | None) -> None:
    if data and not any(data.glob("*.sqlite")):
        raise CannotStart(f"{data} holds no Windfall data")


@contextmanager
def locked(data: Path) -> Iterator[None]:
    try:
        data.mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(data / "lock").acquire(blocking=False)
    except filelock.Timeout:
        raise CannotStart(f"{data} is in use by another `windfall dev`") from None
    except OSError as error:
        raise CannotStart(f"can't keep data in {data}: {error.strerror}") from None
    with lock:
        yield
