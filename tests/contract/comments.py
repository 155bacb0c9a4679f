"""What the protos' comments promise. Generated code has no comments, so protoc is asked."""

import re
import subprocess
import sys
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from google.protobuf.descriptor_pb2 import FileDescriptorSet

from driver.command import ROOT
from driver.descriptors import METHODS
from tests.contract.shapes import takes_request_id
from windfall.api.errors.v1.errors_pb2 import Reason

REASONS = {name.removeprefix("REASON_") for name, number in Reason.items() if number}


@cache
def _comments():
    protos = ROOT / "protos"
    with TemporaryDirectory() as folder:
        out = Path(folder, "descriptors")
        options = f"-I{protos}", "--include_source_info", f"--descriptor_set_out={out}"
        subprocess.run(
            [sys.executable, "-m", "grpc_tools.protoc", *options, *protos.rglob("*.proto")], check=True
        )
        files = FileDescriptorSet.FromString(out.read_bytes()).file
    return {
        _name(file, place.path): " ".join(place.leading_comments.split())
        for file in files
        for place in file.source_code_info.location
        if place.leading_comments
    }


def _name(file, path):
    names, part = [file.package], file
    for number, index in zip(path[::2], path[1::2], strict=False):
        part = getattr(part, part.DESCRIPTOR.fields_by_number[number].name)[index]
        names.append(part.name)
    return ".".join(names)


def comment_on(descriptor):
    return _comments()[descriptor.full_name]


def _reasons_in(text):
    return REASONS & set(re.findall(r"[A-Z_]+", text))


@cache
def reasons_of(rpc):
    method = METHODS[rpc]
    general = re.search(
        r"Any RPC can fail with (.*), and any that takes (.*?)\.", comment_on(Reason.DESCRIPTOR)
    )
    reasons = _reasons_in(general[1]) | _reasons_in(comment_on(method))
    if takes_request_id(method):
        reasons |= _reasons_in(general[2])
    if like := re.search(r"can fail as (\w+) does", comment_on(method)):
        reasons |= reasons_of(f"{rpc.partition('.')[0]}.{like[1]}")
    return reasons


def _about(reason):
    return _comments()[f"{Reason.DESCRIPTOR.full_name}.REASON_{reason}"]


def code_of(reason):
    return _about(reason).partition(".")[0]


def metadata_of(reason):
    listed = re.sub(r"\(.*?\)", "", _about(reason).partition("Metadata:")[2])
    return set(re.findall(r"\w+", listed))


def requires_a_field(message):
    return any(comment_on(field).startswith("Required") for field in message.fields)


def declared_rpcs():
    return {name for name in _comments() if re.fullmatch(r".*\.\w+Service\.\w+", name)}
