"""Serving a function of the command line's code at POST /console/api/NAME."""

import asyncio
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from inspect import signature
from typing import Any, NamedTuple
from urllib.parse import quote

from aiohttp import web
from pydantic import BaseModel, ConfigDict, ValidationError

from windfall.api.access.v1.access_pb2 import Role
from windfall.api.admin.v1.admin_pb2 import GetCallerResponse
from windfall.cli.console.calling import CallersClient
from windfall.cli.output import enum_word, to_json
from windfall.client import Tls
from windfall.errors import InvalidArgument, Overloaded, PermissionDenied, Transient, Unavailable
from windfall.gateway.bodies import read_body
from windfall.gateway.origins import Origins
from windfall.gateway.upstream import Upstream, metadata_of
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
    function: Callable[[CallersClient, Any], object]
    roles: frozenset[str]
    timeout_seconds: float


def endpoint(
    *roles: str, timeout_seconds: float = TIMEOUT_SECONDS
) -> Callable[[Callable[[CallersClient, Any], object]], Endpoint]:
    """The services check each of its calls. `roles` only keeps others from making the gateway work for them.

    The function returns a Download, or whatever `--json` can print. The timeout is for each of its calls.
    """
    return lambda function: Endpoint(function, frozenset(roles), timeout_seconds)


def add_endpoints(
    site: web.Application, target: str, tls: Tls | None, origins: Origins, endpoints: Iterable[Endpoint]
) -> None:
    upstream = Upstream(target, tls)
    # Long work has its own threads, so that statements can't keep staff from signing in or finding a user.
    reads, long_work = (ThreadPoolExecutor(THREADS, name) for name in ("console-read", "console-work"))

    def run(served: Endpoint, client: CallersClient, body: bytes) -> web.Response:
        with client:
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
        body = await read_body(request, MAX_BODY_BYTES)
        client = CallersClient(target, tls, served.timeout_seconds, metadata, admin_service)
        threads = reads if served.timeout_seconds <= READ_SECONDS else long_work
        try:
            return await asyncio.get_running_loop().run_in_executor(threads, run, served, client, body)
        except asyncio.CancelledError:  # the connection has closed
            client.abandon()
            raise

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
