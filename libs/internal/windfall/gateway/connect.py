"""The Connect protocol: a POST, a GET for a method with no side effects, and a stream of responses."""

import asyncio
import base64
import json
import re
import struct
from collections.abc import Callable
from contextlib import aclosing, suppress
from functools import partial
from typing import Any, TypeVar

from aiohttp import web
from google.protobuf.descriptor import MethodDescriptor

from windfall.client import Tls
from windfall.errors import InvalidArgument, WindfallError
from windfall.gateway.codecs import CODECS, Codec
from windfall.gateway.failures import error_body
from windfall.gateway.methods import public_methods
from windfall.gateway.origins import Origins
from windfall.gateway.upstream import Upstream, metadata_of
from windfall.values.sizes import KIB, MIB
from windfall.wire import has_side_effects

T = TypeVar("T")

MAX_BODY_BYTES = 8 * MIB  # JSON is larger than the 4 MiB of protobuf that a service takes
MAX_SMALL_BYTES = 64 * KIB  # a larger message is converted on a thread, so that other calls go on
_ENVELOPE = struct.Struct(">BI")  # of each message of a stream: its flags, and its length
_END_OF_STREAM = 2


def add_api(site: web.Application, target: str, tls: Tls | None, origins: Origins) -> None:
    upstream = Upstream(target, tls)
    for path, method in public_methods().items():
        handler = _stream if method.server_streaming else _call
        site.router.add_route("*", path, origins.guard(partial(handler, upstream, method)))
    site.on_response_prepare.append(origins.add_headers)
    site.on_cleanup.append(lambda _: upstream.close())


async def read_body(request: web.Request, max_bytes: int = MAX_BODY_BYTES) -> bytes:
    try:
        return await request.clone(client_max_size=max_bytes).read()
    except web.HTTPRequestEntityTooLarge:
        raise InvalidArgument(field="request", problem=f"is larger than {max_bytes // MIB} MiB") from None
    except web.RequestPayloadError:
        raise InvalidArgument(
            field="request", problem="is cut short, or is not in its content-encoding"
        ) from None


async def _call(upstream: Upstream, method: MethodDescriptor, request: web.Request) -> web.StreamResponse:
    allowed = ["POST"] if has_side_effects(method) else ["GET", "POST"]
    if request.method not in allowed:
        raise web.HTTPMethodNotAllowed(request.method, allowed)
    if request.method == "GET":
        codec, data = _codec(request.query.get("encoding", "json"), ""), _message_in_query(request)
    else:
        codec, data = _codec(request.content_type, "application/"), await read_body(request)
    message = await _convert(len(data), codec.decode, method.input_type, data)
    response = await upstream.call(method, message, metadata_of(request.headers), _timeout(request))
    body = await _convert(response.ByteSize(), codec.encode, response)
    return web.Response(body=body, content_type=f"application/{codec.name}")


async def _stream(upstream: Upstream, method: MethodDescriptor, request: web.Request) -> web.StreamResponse:
    if request.method != "POST":
        raise web.HTTPMethodNotAllowed(request.method, ["POST"])
    codec, data = (
        _codec(request.content_type, "application/connect+"),
        await read_body(request, MAX_SMALL_BYTES),
    )
    stream = web.StreamResponse(headers={"content-type": request.content_type, "x-accel-buffering": "no"})
    await stream.prepare(request)
    end: dict[str, Any] = {}
    with suppress(ConnectionError):
        try:
            message = codec.decode(method.input_type, _out_of_envelope(data))
            following = upstream.follow(method, message, metadata_of(request.headers), _timeout(request))
            async with aclosing(following) as responses:
                async for response in responses:
                    await stream.write(_in_envelope(0, codec.encode(response)))
        except WindfallError as error:
            end["error"] = error_body(error)
        await stream.write_eof(_in_envelope(_END_OF_STREAM, json.dumps(end).encode()))
    return stream


def _codec(content_type: str, prefix: str) -> Codec:
    if not content_type.startswith(prefix) or (name := content_type.removeprefix(prefix)) not in CODECS:
        accepted = ", ".join(prefix + name for name in CODECS)
        raise web.HTTPUnsupportedMediaType(
            headers={"accept-post": accepted}, text=f"send one of: {accepted}\n"
        )
    return CODECS[name]


def _message_in_query(request: web.Request) -> bytes:
    if request.query.get("compression", "identity") != "identity":
        raise InvalidArgument(field="compression", problem="must be identity")
    if (text := request.query.get("message")) is None:
        raise InvalidArgument(field="message", problem='is required, as in ?message={"userId":"ann"}')
    try:
        return base64.urlsafe_b64decode(f"{text}==") if request.query.get("base64") == "1" else text.encode()
    except ValueError:
        raise InvalidArgument(field="message", problem="is not base64, or not UTF-8") from None


def _timeout(request: web.Request) -> float | None:
    if (text := request.headers.get("connect-timeout-ms")) is None:
        return None
    if not re.fullmatch("[0-9]{1,10}", text) or not int(text):
        raise InvalidArgument(
            field="connect-timeout-ms", problem="must be a positive number of up to 10 digits"
        )
    return int(text) / 1000


async def _convert(size: int, convert: Callable[..., T], *arguments: Any) -> T:
    return convert(*arguments) if size <= MAX_SMALL_BYTES else await asyncio.to_thread(convert, *arguments)


def _in_envelope(flags: int, data: bytes) -> bytes:
    return _ENVELOPE.pack(flags, len(data)) + data


def _out_of_envelope(body: bytes) -> bytes:
    if _in_envelope(0, data := body[_ENVELOPE.size :]) != body:
        raise InvalidArgument(field="request", problem="must be one message, uncompressed, in an envelope")
    return data
