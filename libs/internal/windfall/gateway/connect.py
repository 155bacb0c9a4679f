"""The Connect protocol: a POST, a GET for a method with no side effects, and a stream of responses."""

import asyncio
import json
import re
import time
from collections.abc import Iterator
from contextlib import aclosing, contextmanager, suppress
from functools import partial
from http import HTTPStatus
from importlib.resources import files
from typing import Any

from aiohttp import web
from google.protobuf.descriptor import MethodDescriptor

from windfall.client import Tls
from windfall.errors import DeadlineExceeded, InvalidArgument, WindfallError
from windfall.gateway.bodies import END_OF_STREAM, in_envelope, read_body, read_envelope, read_query
from windfall.gateway.codecs import CODECS, Codec
from windfall.gateway.failures import Unsupported, error_body
from windfall.gateway.methods import public_methods
from windfall.gateway.origins import Origins
from windfall.gateway.upstream import Metadata, Upstream, metadata_of
from windfall.telemetry.metrics import RPC_SECONDS
from windfall.values.sizes import KIB
from windfall.wire import has_side_effects

MAX_SMALL_BYTES = 64 * KIB  # a larger message is converted on a thread, so that other calls go on
MIN_COMPRESSED_BYTES = 8 * KIB


def add_api(site: web.Application, target: str, tls: Tls | None, origins: Origins) -> None:
    upstream = Upstream(target, tls)
    for path, method in public_methods().items():
        handler = _stream if method.server_streaming else _call
        site.router.add_route("*", path, origins.guard(partial(handler, upstream, method)))
    site.router.add_route("*", r"/{service:[^/]+\.[^/]+}/{method}", origins.guard(_refuse_path))
    site.router.add_get("/openapi.json", _get_openapi)
    site.on_response_prepare.append(origins.add_headers)
    site.on_shutdown.append(lambda _: upstream.end_streams())
    site.on_cleanup.append(lambda _: upstream.close())


async def _get_openapi(request: web.Request) -> web.StreamResponse:
    return web.FileResponse(str(files("windfall.api") / "openapi.json"))


async def _refuse_path(request: web.Request) -> web.StreamResponse:
    """An internal RPC gets the same answer as one that doesn't exist."""
    raise Unsupported("there is no such RPC; /openapi.json lists them", HTTPStatus.NOT_FOUND)


async def _call(upstream: Upstream, method: MethodDescriptor, request: web.Request) -> web.StreamResponse:
    _check_protocol(request, ["POST"] if has_side_effects(method) else ["GET", "POST"])
    is_get = request.method == "GET"
    codec = _codec(request.query.get("encoding", "json"), "") if is_get else _codec(request.content_type)
    with _timed(method):
        metadata, seconds = metadata_of(request.headers), _timeout(request)
        data = read_query(request) if is_get else await read_body(request)
        message = await _decode(upstream, method, metadata, codec, data)
        response = await upstream.call(method, message, metadata, seconds)
        is_small = response.ByteSize() <= MAX_SMALL_BYTES
        body = codec.encode(response) if is_small else await asyncio.to_thread(codec.encode, response)
    answer = web.Response(
        body=body, content_type=f"application/{codec.name}", zlib_executor_size=MAX_SMALL_BYTES
    )
    if len(body) >= MIN_COMPRESSED_BYTES and "gzip" in request.headers.get("accept-encoding", ""):
        answer.enable_compression(web.ContentCoding.gzip)
    return answer


async def _stream(upstream: Upstream, method: MethodDescriptor, request: web.Request) -> web.StreamResponse:
    """Its status is 200 whatever happens, and its last message has the error."""
    _check_protocol(request, ["POST"])
    codec = _codec(request.content_type, "application/connect+")
    stream = web.StreamResponse(headers={"content-type": request.content_type, "x-accel-buffering": "no"})
    end: dict[str, Any] = {}
    with suppress(ConnectionError):
        await stream.prepare(request)
        try:
            metadata, seconds = metadata_of(request.headers), _timeout(request)
            message = await _decode(upstream, method, metadata, codec, await read_envelope(request))
            async with aclosing(upstream.follow(method, message, metadata, seconds)) as responses:
                async for response in responses:
                    await stream.write(in_envelope(0, codec.encode(response)))
        except WindfallError as error:
            end["error"] = error_body(error)
        await stream.write_eof(in_envelope(END_OF_STREAM, json.dumps(end).encode()))
    return stream


async def _decode(
    upstream: Upstream, method: MethodDescriptor, metadata: Metadata, codec: Codec, data: bytes
) -> Any:
    if len(data) <= MAX_SMALL_BYTES:
        return codec.decode(method.input_type, data)
    await upstream.check_token(method, metadata)  # or anyone could keep the gateway busy parsing
    return await asyncio.to_thread(codec.decode, method.input_type, data)


def _check_protocol(request: web.Request, verbs: list[str]) -> None:
    if request.method not in verbs:
        allow = {"allow": ", ".join(verbs)}
        raise Unsupported(f"call this RPC with {' or '.join(verbs)}", HTTPStatus.METHOD_NOT_ALLOWED, allow)
    if request.headers.get("connect-protocol-version", "1") != "1":
        raise InvalidArgument(field="connect-protocol-version", problem="must be 1")
    if request.method == "GET" and request.query.get("connect", "v1") != "v1":
        raise InvalidArgument(field="connect", problem="must be v1")


def _codec(content_type: str, prefix: str = "application/") -> Codec:
    if not content_type.startswith(prefix) or (name := content_type.removeprefix(prefix)) not in CODECS:
        accepted = ", ".join(prefix + name for name in CODECS)
        raise Unsupported(
            f"the {'content-type' if prefix else 'encoding'} must be one of: {accepted}",
            HTTPStatus.UNSUPPORTED_MEDIA_TYPE,
            {"accept-post": accepted} if prefix else None,
        )
    return CODECS[name]


def _timeout(request: web.Request) -> float | None:
    if (text := request.headers.get("connect-timeout-ms")) is None:
        return None
    if not re.fullmatch("[0-9]{1,10}", text) or not int(text):
        raise InvalidArgument(
            field="connect-timeout-ms", problem="must be a positive number of up to 10 digits"
        )
    return int(text) / 1000


@contextmanager
def _timed(method: MethodDescriptor) -> Iterator[None]:
    """Under the services' own metric, so that their alerts and dashboard cover the gateway."""
    started, reason = time.perf_counter(), DeadlineExceeded.reason  # stands if the caller hangs up
    try:
        yield
        reason = "OK"
    except WindfallError as error:
        reason = error.reason
        raise
    finally:
        RPC_SECONDS.labels("gateway", method.name, reason).observe(time.perf_counter() - started)
