"""The protos' comments. Generated code has none, so protoc is asked."""

import subprocess
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from google.protobuf.descriptor_pb2 import FileDescriptorProto, FileDescriptorSet

ROOT = Path(__file__).resolve().parent.parent


@cache
def proto_files() -> list[FileDescriptorProto]:
    """With their comments, in order of name."""
    protos = ROOT / "protos"
    with TemporaryDirectory() as folder:
        out = Path(folder, "descriptors")
        options = f"-I{protos}", "--include_source_info", f"--descriptor_set_out={out}"
        subprocess.run(
            [sys.executable, "-m", "grpc_tools.protoc", *options, *protos.rglob("*.proto")], check=True
        )
        return sorted(FileDescriptorSet.FromString(out.read_bytes()).file, key=lambda file: file.name)


@cache
def all_comments() -> dict[str, str]:
    """By the full name of what each describes. An enum's value is named after its enum."""
    return {
        _name(file, place.path): " ".join(place.leading_comments.split())
        for file in proto_files()
        for place in file.source_code_info.location
        if place.leading_comments
    }


def comment_on(descriptor: Any, value: str = "") -> str:
    """With `value`, the comment on that value of an enum."""
    return all_comments()[f"{descriptor.full_name}.{value}" if value else descriptor.full_name]


def _name(file: FileDescriptorProto, path: Sequence[int]) -> str:
    names = [file.package]
    part: Any = file
    for number, index in zip(path[::2], path[1::2], strict=False):
        part = getattr(part, part.DESCRIPTOR.fields_by_number[number].name)[index]
        names.append(part.name)
    return ".".join(names)
