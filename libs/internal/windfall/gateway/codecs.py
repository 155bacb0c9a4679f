"""Messages as JSON or as protobuf's binary form."""

import json
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

from google.protobuf import json_format
from google.protobuf.descriptor import Descriptor
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from windfall.errors import InvalidArgument
from windfall.rpc.parsing import RequestParser
from windfall.values.sizes import KIB

# A strategy has the most: each of 1,000 prizes may have 32 pairs of metadata, and 1,000 days of releases.
MAX_PARTS, MAX_VALUES = 100_000, 1_250_000
SCANNED_BYTES = 256 * KIB
MAX_PROBLEM_LENGTH = 300


class Codec(NamedTuple):
    name: str
    decode: Callable[[Descriptor, bytes], Any]
    encode: Callable[[Message], bytes]


def _from_json(message_type: Descriptor, data: bytes) -> Any:
    """An unknown field is refused, or a mistyped `amount` would be taken for one that was left out."""
    if len(data) > MAX_PARTS:
        _check_counts(data)
    try:
        if not isinstance(fields := _JSON.decode(data.decode()), dict):
            raise ValueError("it must be a JSON object")
        return json_format.ParseDict(fields, GetMessageClass(message_type)())
    except Exception as error:  # json_format lets errors of many kinds out, such as OverflowError
        cause = "it is nested too deeply" if isinstance(error, RecursionError) else str(error)
        line = cause[:MAX_PROBLEM_LENGTH].partition("\n")[0].encode(errors="replace").decode()
        raise InvalidArgument(field="request", problem=f"is not a {message_type.name}: {line}") from None


def _check_counts(data: bytes) -> None:
    """It counts without parsing, as millions of empty items would take seconds and a great deal of memory."""
    unescaped = data.replace(b"\\\\", b"").replace(b'\\"', b"")
    quotes = parts = values = 0
    for start in range(0, len(unescaped), SCANNED_BYTES):
        pieces = unescaped[start : start + SCANNED_BYTES].split(b'"')
        outside_strings = b"".join(pieces[quotes % 2 :: 2])
        quotes += len(pieces) - 1
        parts += sum(map(outside_strings.count, (b"{", b"[", b":")))
        values += outside_strings.count(b",")
        if parts > MAX_PARTS:
            raise InvalidArgument(field="request", problem=f"has over {MAX_PARTS:,} objects, lists and names")
        if values > MAX_VALUES:
            raise InvalidArgument(field="request", problem=f"has over {MAX_VALUES:,} values")


def _to_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(fields := dict(pairs)) < len(pairs):
        [(name, _)] = Counter(name for name, _ in pairs).most_common(1)
        raise ValueError(f"{name!r} is given twice")
    return fields


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not JSON")


_JSON = json.JSONDecoder(object_pairs_hook=_to_object, parse_constant=_refuse_constant)


def _to_json(message: Message) -> bytes:
    return json.dumps(json_format.MessageToDict(message), ensure_ascii=False, separators=(",", ":")).encode()


CODECS = {
    "json": Codec("json", _from_json, _to_json),
    "proto": Codec(
        "proto", lambda message_type, data: RequestParser(message_type)(data), lambda m: m.SerializeToString()
    ),
}
