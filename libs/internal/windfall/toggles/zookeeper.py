"""Toggles in ZooKeeper: a plain-text node for each under /NAMESPACE/dcc, and their history beside it."""

import json
import logging
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any
from urllib.parse import quote, unquote

from kazoo.client import KazooClient
from kazoo.exceptions import BadVersionError, KazooException, NoAuthError, NodeExistsError, NoNodeError
from kazoo.handlers.threading import KazooTimeoutError
from kazoo.retry import KazooRetry
from kazoo.security import make_digest_acl

from windfall.concurrency.retry import jittered
from windfall.errors import Unavailable
from windfall.settings import CannotStart, Settings
from windfall.toggles.live import MAX_CHANGES_KEPT, ToggleChange

log = logging.getLogger(__name__)

TIMEOUT_SECONDS = 5
FIRST_READ_SECONDS = 1  # how long a starting process waits for the first values
RETRY_SECONDS = 0.2
MAX_ATTEMPTS = 5


class ZooKeeperSource:
    """After any event, about a node or the session, this reads and watches every node again. There are few
    nodes, and lost watches and expired sessions then need no special handling."""

    def __init__(self, settings: Settings) -> None:
        self._values, self._history = f"/{settings.namespace}/dcc", f"/{settings.namespace}/dcc-history"
        self.client = _client(settings)
        self._changed, self._closed, self._last_read_ok = (threading.Event() for _ in range(3))
        self.client.add_listener(self._on_event)

    @property
    def connected(self) -> bool:
        return bool(self.client.connected) and self._last_read_ok.is_set()

    def watch(self, on_values: Callable[[Mapping[str, str]], None]) -> None:
        self.client.start_async()
        threading.Thread(target=self._watch_loop, args=[on_values], name="toggles", daemon=True).start()
        self._last_read_ok.wait(FIRST_READ_SECONDS)

    def write(self, key: str, change: ToggleChange) -> None:
        """Change the value and its history in one transaction."""
        with self._require_connection():
            for folder in (self._values, self._history):
                _wait(self.client.ensure_path_async(folder))
            for _ in range(MAX_ATTEMPTS):
                failures = [
                    each for each in _wait(self._commit_change(key, change)) if isinstance(each, Exception)
                ]
                if not any(
                    isinstance(each, BadVersionError | NodeExistsError | NoNodeError) for each in failures
                ):
                    break
            if failures:
                raise KazooException(failures)

    def changes(self, key: str) -> list[ToggleChange]:
        with self._require_connection():
            return self._read_history(key)[0]

    def history(self) -> dict[str, list[ToggleChange]]:
        with self._require_connection():
            if not _wait(self.client.exists_async(self._history)):
                return {}
            keys = map(unquote, _wait(self.client.get_children_async(self._history)))
            return {key: self._read_history(key)[0] for key in keys}

    def close(self) -> None:
        self._closed.set()
        self._changed.set()
        self.client.stop()
        self.client.close()

    def _on_event(self, _: object) -> None:
        self._changed.set()

    def _watch_loop(self, on_values: Callable[[Mapping[str, str]], None]) -> None:
        while self._changed.wait() and not self._closed.is_set():
            self._changed.clear()
            try:
                with self._require_connection():
                    on_values(self._read())
                self._last_read_ok.set()
            except Unavailable as error:
                self._last_read_ok.clear()
                if self.client.connected and not self._closed.wait(jittered(RETRY_SECONDS)):
                    log.warning("toggles keep their values: %s", error)
                    self._changed.set()

    def _read(self) -> dict[str, str]:
        values = {}
        if _wait(self.client.exists_async(self._values, self._on_event)):
            for name in _wait(self.client.get_children_async(self._values, self._on_event)):
                try:
                    data, _ = _wait(self.client.get_async(f"{self._values}/{name}", self._on_event))
                except NoNodeError:
                    continue
                except NoAuthError:
                    data = b"(a node that these credentials can't read)"
                values[unquote(name)] = (data or b"").decode(errors="replace")
        return values

    def _commit_change(self, key: str, change: ToggleChange) -> Any:
        changes, version = self._read_history(key)
        record = (
            f"{self._history}/{quote(key, safe='')}",
            json.dumps([change, *changes][:MAX_CHANGES_KEPT]).encode(),
        )
        transaction = self.client.transaction()
        transaction.create(*record) if version is None else transaction.set_data(*record, version)
        for name in _wait(self.client.get_children_async(self._values)):
            if unquote(name) == key:
                transaction.delete(f"{self._values}/{name}")
        if change.value is not None:
            transaction.create(f"{self._values}/{quote(key, safe='')}", change.value.encode())
        return transaction.commit_async()

    def _read_history(self, key: str) -> tuple[list[ToggleChange], int | None]:
        try:
            data, stat = _wait(self.client.get_async(f"{self._history}/{quote(key, safe='')}"))
        except NoNodeError:
            return [], None
        return [ToggleChange(*each) for each in json.loads(data)], stat.version

    @contextmanager
    def _require_connection(self) -> Iterator[None]:
        if not self.client.connected:  # otherwise kazoo queues a write, and sends it on reconnecting
            raise Unavailable("ZooKeeper is away")
        try:
            yield
        except (KazooException, KazooTimeoutError) as error:
            raise Unavailable(f"ZooKeeper: {error!r}") from error


def _wait(result: Any) -> Any:
    return result.get(timeout=TIMEOUT_SECONDS)


def _client(settings: Settings) -> Any:
    options: dict[str, Any] = {
        "connection_retry": KazooRetry(max_tries=-1, max_delay=1),
        "timeout": TIMEOUT_SECONDS,  # a ZooKeeper that is starting may accept a connection and never answer
    }
    if login := settings.zookeeper_auth:
        user, _, password = login.partition(":")
        options |= {
            "auth_data": [("digest", login)],
            "default_acl": [make_digest_acl(user, password, all=True)],
        }
    if settings.zookeeper_tls_ca:
        files = {
            "ca": settings.zookeeper_tls_ca,
            "certfile": settings.zookeeper_tls_cert,
            "keyfile": settings.zookeeper_tls_key,
        }
        options |= {"use_ssl": True, "check_hostname": True} | {
            name: path and str(path) for name, path in files.items()
        }
    try:
        return KazooClient(settings.zookeeper, **options)
    except ValueError:
        raise CannotStart("set WINDFALL_ZOOKEEPER to host:port, or several with commas") from None
