"""Builds and runs the load generator, which is the Go program in load/."""

import os
import struct
import subprocess
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from google.protobuf import json_format
from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import Message

from localstack import tool
from localstack.tools import LOCAL

_RECORD = struct.Struct(">4q")


class TimedReply(NamedTuple):
    due_micros: int  # when the call should have started
    latency_micros: int
    code: int  # the gRPC status; over HTTP, 0 or a failure's HTTP status
    data: bytes


@cache
def build_program() -> Path:
    built = LOCAL / "tools/load"
    command: list[str | Path] = [tool("go"), "build", "-buildvcs=false", "-o", built]
    subprocess.run(
        command, cwd=Path(__file__).parent / "load", env=os.environ | {"CGO_ENABLED": "0"}, check=True
    )
    return built


def pack(requests: Iterable[Message], as_json: bool = False) -> bytes:
    encoded = (
        json_format.MessageToJson(each, indent=None).encode() if as_json else each.SerializeToString()
        for each in requests
    )
    return b"".join(len(data).to_bytes(4) + data for data in encoded)


def send_load(
    targets: str,
    method: MethodDescriptor,
    packed: bytes,
    *,
    token: str = "",
    callers: int = 1,
    rate: float = 0,
    seconds: float = 60,
    over_http: bool = False,
) -> bytes:
    """With a `rate`, calls start on a schedule. Without one, each caller waits for its last reply."""
    path = f"/{method.containing_service.full_name}/{method.name}"
    options = {"targets": targets, "method": path, "callers": callers, "rate": rate, "for": f"{seconds}s"}
    options["http"] = over_http
    command: list[str | Path] = [build_program(), *(f"-{name}={value}" for name, value in options.items())]
    env = {"WINDFALL_TOKEN": token, "GOGC": "400"}
    return subprocess.run(command, input=packed, env=env, stdout=subprocess.PIPE, check=True).stdout


def unpack(output: bytes) -> Iterator[TimedReply]:
    offset = 0
    while offset < len(output):
        due, latency, code, size = _RECORD.unpack_from(output, offset)
        offset += _RECORD.size + size
        yield TimedReply(due, latency, code, output[offset - size : offset])
