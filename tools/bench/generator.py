"""Building and running the load generator."""

import os
import struct
import subprocess
from functools import cache
from pathlib import Path
from typing import NamedTuple

from localstack import tool
from localstack.tools import LOCAL

_RECORD = struct.Struct(">4q")


class Reply(NamedTuple):
    due: int  # in microseconds, as is took
    took: int
    code: int
    data: bytes


@cache
def program():
    built = LOCAL / "tools/load"
    command = [tool("go"), "build", "-buildvcs=false", "-o", built]
    subprocess.run(
        command, cwd=Path(__file__).parent / "load", env=os.environ | {"CGO_ENABLED": "0"}, check=True
    )
    return built


def pack(requests):
    return b"".join(len(data).to_bytes(4) + data for data in (each.SerializeToString() for each in requests))


def drive(targets, method, packed, *, token="", callers=1, rate=0, seconds=60):
    path = f"/{method.containing_service.full_name}/{method.name}"
    options = {"targets": targets, "method": path, "callers": callers, "rate": rate, "for": f"{seconds}s"}
    command = [program(), *(f"-{name}={value}" for name, value in options.items())]
    env = {"WINDFALL_TOKEN": token, "GOGC": "400"}
    return subprocess.run(command, input=packed, env=env, stdout=subprocess.PIPE, check=True).stdout


def unpack(output):
    place = 0
    while place < len(output):
        *timing, size = _RECORD.unpack_from(output, place)
        place += _RECORD.size + size
        yield Reply(*timing, output[place - size : place])
