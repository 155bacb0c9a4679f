"""Messages as JSON or as protobuf's binary form."""

import json
from collections.abc import Callable
from typing import Any, NamedTuple

from google.protobuf import json_format
from google.protobuf.descriptor import Descriptor
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from windfall.errors import InvalidArgument
from windfall.rpc.parsing import RequestParser

MAX_PROBLEM_LENGTH = 300


class Codec(NamedTuple):
    name: str
    decode: Callable[[Descriptor, bytes], Any]
    encode: Callable[[Message], bytes]


def _from_json(message_type: Descriptor, data: bytes) -> Any:
    """An unknown field is refused, or a mistyped `amount` would be taken for one that was left out."""
    try:
        if not isinstance(fields := json.loads(data), dict):
            raise ValueError("it must be a JSON object")
        return json_format.ParseDict(fields, GetMessageClass(message_type)())
    except (ValueError, json_format.ParseError, RecursionError) as error:
        cause = ascii(str(error).partition("\n")[0])[1:-1][:MAX_PROBLEM_LENGTH]
        raise InvalidArgument(field="request", problem=f"is not a {message_type.name}: {cause}") from None


def _to_json(message: Message) -> bytes:
    return json.dumps(json_format.MessageToDict(message), ensure_ascii=False, separators=(",", ":")).encode()


CODECS = {
    "json": Codec("json", _from_json, _to_json),
    "proto": Codec(
        "proto", lambda message_type, data: RequestParser(message_type)(data), lambda m: m.SerializeToString()
    ),
}
