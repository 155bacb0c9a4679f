"""Serving a function of the command line's code at POST /console/api/NAME."""

import asyncio
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from inspect import signature
from typing import Any, NamedTuple
from urllib.parse import quote

from aiohttp import web
from pydantic import BaseModel, ConfigDict, ValidationError

from windfall.api.access.v1.access_pb2 import Role
from windfall.api.admin.v1.admin_pb2 import GetCallerResponse
from windfall.cli.output import enum_word, to_json
from windfall.client import Client, Tls
from windfall.client.transport import SyncTransport
from windfall.errors import InvalidArgument, Overloaded, PermissionDenied, Transient, Unavailable
from windfall.gateway.bodies import read_body
from windfall.gateway.origins import Origins
from windfall.gateway.upstream import Metadata, Upstream, metadata_of
from windfall.values.sizes import MIB

MAX_BODY_BYTES = 32 * MIB  # a sheet is sent in base64
TIMEOUT_SECONDS = 600  # a rain may have ten million shares to cut
READ_SECONDS = 20  # for a page of a list, which must not hold a thread while a service hangs
THREADS = 16  # they mostly wait for the services


class Input(BaseModel):
    """The base of an endpoint's second parameter."""

    model_config = ConfigDict(extra="forbid", frozen=True, val_json_bytes="base64")


class Download(NamedTuple):
    name: str
    content: bytes


class Endpoint(NamedTuple):
    function: Callable[[Client, Any], object]
    roles: frozenset[str]
    timeout_seconds: float


def endpoint(
    *roles: str, timeout_seconds: float = TIMEOUT_SECONDS
) -> Callable[[Callable[[Client, Any], object]], Endpoint]:
    """The services check each of its calls. `roles` only keeps others from making the gateway work for them.

    The function returns a Download, or whatever `--json` can print. The timeout is for each of its calls.
    """
    return lambda function: Endpoint(function, frozenset(roles), timeout_seconds)


class _CallersTransport(SyncTransport):
    metadata: Metadata = ()

    def act_for(self, metadata: Metadata, admin_service: str) -> None:
        address_of = self._target.address
        self.metadata = metadata
        self._address = cache(lambda service: address_of(admin_service if service == "admin" else service))

    def _options(self) -> dict[str, Any]:
        return super()._options() | {"metadata": self.metadata}


class _CallersClient(Client):
    _transport_class = _CallersTransport


def add_endpoints(
    site: web.Application, target: str, tls: Tls | None, origins: Origins, endpoints: Iterable[Endpoint]
) -> None:
    upstream = Upstream(target, tls)
    # Long work has its own threads, so that statements can't keep staff from signing in or finding a user.
    reads, long_work = (ThreadPoolExecutor(THREADS, name) for name in ("console-read", "console-work"))

    def run(served: Endpoint, metadata: Metadata, admin_service: str, body: bytes) -> web.Response:
        with _CallersClient(target, timeout=served.timeout_seconds, attempts=2, tls=tls) as client:
            client._transport.act_for(metadata, admin_service)  # type: ignore[attr-defined]
            try:
                return _respond(served.function(client, _parse_input(served.function, body)))
            except Overloaded:
                raise Unavailable() from None  # only that one call is known to have changed nothing
            except Transient as error:
                raise type(error)() from None  # its own words can name internal addresses

    async def handle(served: Endpoint, request: web.Request) -> web.StreamResponse:
        metadata = metadata_of(request.headers)
        admin_service, caller = await upstream.find_admin(metadata)
        if served.roles.isdisjoint(roles_in(caller)):
            raise PermissionDenied(why=f"this is for the roles: {', '.join(sorted(served.roles))}")
        if request.content_type != "application/json":
            raise web.HTTPUnsupportedMediaType
        work = partial(run, served, metadata, admin_service, await read_body(request, MAX_BODY_BYTES))
        threads = reads if served.timeout_seconds <= READ_SECONDS else long_work
        return await asyncio.get_running_loop().run_in_executor(threads, work)

    async def close(_: web.Application) -> None:
        for threads in (reads, long_work):
            threads.shutdown(wait=False, cancel_futures=True)
        await upstream.close()

    for each in endpoints:
        site.router.add_post(f"/console/api/{each.function.__name__}", origins.guard(partial(handle, each)))
    site.on_cleanup.append(close)


def roles_in(caller: GetCallerResponse) -> set[str]:
    return {enum_word(Role, role) for role in caller.roles}


def _parse_input(function: Callable[..., object], body: bytes) -> Input:
    model: type[Input] = list(signature(function).parameters.values())[1].annotation
    try:
        return model.model_validate_json(body)
    except ValidationError as error:
        first = error.errors()[0]
        raise InvalidArgument(
            field=".".join(map(str, first["loc"])) or "request", problem=first["msg"]
        ) from None


def _respond(result: object) -> web.Response:
    if isinstance(result, Download):
        disposition = f"attachment; filename*=UTF-8''{quote(result.name, safe='')}"
        return web.Response(body=result.content, headers={"content-disposition": disposition})
    return web.Response(text=to_json(result), content_type="application/json")
