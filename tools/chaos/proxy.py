"""Toxiproxy, between the services and MySQL."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path

from localstack import Stack, free_port, tool
from localstack.ports import is_free
from localstack.processes import Program

# The second user database has a route of its own, so that it can be down alone.
ROUTES = ("mysql", "shard")


class MySqlProxy:
    def __init__(self, upstream: str) -> None:
        self._upstream = upstream
        self.api_port = free_port()
        self.ports = {route: free_port() for route in ROUTES}
        main, shard = (f"mysql://windfall:windfall@127.0.0.1:{port}" for port in self.ports.values())
        self.env = {"WINDFALL_MYSQL_URL": main, "WINDFALL_SHARD_URLS": f"{main},{shard}"}

    def call(self, path: str, method: str = "POST", **body: object) -> None:
        connection = HTTPConnection("127.0.0.1", self.api_port, timeout=60)
        connection.request(method, f"/proxies{path}", json.dumps(body))
        response = connection.getresponse()
        assert response.status < 300, f"Toxiproxy answered {method} {path} with {response.read()!r}"
        connection.close()

    def call_each_route(self, path: str = "", **body: object) -> None:
        for route in ROUTES:
            self.call(f"/{route}{path}", "POST", **body)

    def open(self, route: str) -> None:
        self.call("", name=route, listen=f"127.0.0.1:{self.ports[route]}", upstream=self._upstream)

    def replace(self, *routes: str) -> None:
        """Drops their connections and their toxics. Removing a toxic from a busy route can hang Toxiproxy."""
        for route in routes:
            self.call(f"/{route}", "DELETE")
        for route in routes:
            self.open(route)


@contextmanager
def proxied(stack: Stack, name: str, mysql_port: int | None = None) -> Iterator[MySqlProxy]:
    proxy = MySqlProxy(f"127.0.0.1:{mysql_port or stack.ports.mysql}")
    command: list[str | Path] = [tool("toxiproxy"), "-host", "127.0.0.1", "-port", str(proxy.api_port)]
    stack.processes.run(
        Program(
            f"toxiproxy-{name}",
            command,
            [proxy.api_port],
            lambda: not is_free(proxy.api_port),
            {"LOG_LEVEL": "fatal"},
        )
    )
    for route in ROUTES:
        proxy.open(route)
    yield proxy
    stack.stop(f"toxiproxy-{name}")
