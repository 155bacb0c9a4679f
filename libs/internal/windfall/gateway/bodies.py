"""The bytes of a request: in a body, in a query or in a stream's envelope, and perhaps compressed."""

import base64
import struct
import zlib

from aiohttp import web

from windfall.errors import InvalidArgument
from windfall.gateway.failures import Unsupported
from windfall.values.sizes import MIB

# A service takes 4 MiB of protobuf, and JSON that escapes each character can be three times as long.
MAX_BODY_BYTES = 16 * MIB
COMPRESSED, END_OF_STREAM = 1, 2  # an envelope's flags

_ENVELOPE = struct.Struct(">BI")  # the flags, and the message's length


async def read_body(request: web.Request, max_bytes: int = MAX_BODY_BYTES) -> bytes:
    body = bytearray()
    try:
        async for chunk in request.content.iter_any():
            body += chunk
            _check_size(max(len(body), request.content_length or 0), max_bytes)
    except web.RequestPayloadError:
        raise InvalidArgument(field="request", problem="is cut short") from None
    return _decompress(bytes(body), request.headers.get("content-encoding", "identity"), max_bytes)


def read_query(request: web.Request) -> bytes:
    query = request.query
    if (text := query.get("message")) is None:
        raise InvalidArgument(field="message", problem='is required, as in ?message={"userId":"ann"}')
    try:
        data = base64.urlsafe_b64decode(f"{text}==") if query.get("base64") == "1" else text.encode()
    except ValueError:
        raise InvalidArgument(field="message", problem="is not base64, or not UTF-8") from None
    return _decompress(data, query.get("compression", "identity"), MAX_BODY_BYTES)


async def read_envelope(request: web.Request) -> bytes:
    body = await read_body(request)
    data = body[_ENVELOPE.size :]
    if body == in_envelope(COMPRESSED, data):
        return _decompress(data, request.headers.get("connect-content-encoding", "identity"), MAX_BODY_BYTES)
    if body != in_envelope(0, data):
        raise InvalidArgument(field="request", problem="must be one message, after its flags and its length")
    return data


def in_envelope(flags: int, data: bytes) -> bytes:
    return _ENVELOPE.pack(flags, len(data)) + data


def _decompress(data: bytes, coding: str, max_bytes: int) -> bytes:
    if coding == "identity" or not data:
        return data
    if coding != "gzip":
        raise Unsupported("the compression must be gzip or identity", headers={"accept-encoding": "gzip"})
    gzip = zlib.decompressobj(wbits=zlib.MAX_WBITS + 16)
    try:
        data = gzip.decompress(data, max_bytes + 1)
    except zlib.error:
        raise InvalidArgument(field="request", problem="is not in gzip") from None
    _check_size(len(data), max_bytes)
    if not gzip.eof or gzip.unused_data:
        raise InvalidArgument(field="request", problem="must be one whole gzip stream")
    return data


def _check_size(size: int, max_bytes: int) -> None:
    if size > max_bytes:
        raise InvalidArgument(field="request", problem=f"is larger than {max_bytes // MIB} MiB")
