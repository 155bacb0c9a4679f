"""Generate docs/api, a page for each package, from the protos and their comments."""

import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from google.protobuf.descriptor_pb2 import (
    DescriptorProto,
    EnumDescriptorProto,
    FieldDescriptorProto,
    FileDescriptorProto,
    FileDescriptorSet,
    ServiceDescriptorProto,
)

from windfall.api.access.v1 import access_pb2

ROOT = Path(__file__).resolve().parent.parent
OUT = ROOT / "docs/api"
NOTICE = "<!-- Generated from protos/ by `make api`. -->"
INTRODUCTION = """# API reference

[Calling Windfall](../callers.md) has what all RPCs share: request ids, errors, paging and limits.
[openapi.json](openapi.json) describes the same RPCs [over HTTP](../http.md).
"""

FIELD_ACCESS_NOTES = {
    access_pb2.FIELD_ACCESS_ACTING_USER: " **[The acting user](access.md#type-fieldaccess).**",
    access_pb2.FIELD_ACCESS_NOT_FOR_USERS: " **[Not for users](access.md#type-fieldaccess).**",
}

SourcePath = tuple[int, ...]  # a path into a file's descriptor, by which its comments are indexed


class ProtoFile:
    """One proto file, as Markdown."""

    def __init__(self, file: FileDescriptorProto) -> None:
        self.file = file
        self._comments = {tuple(each.path): each.leading_comments for each in file.source_code_info.location}

    def services(self) -> Iterator[str]:
        for path, service in _with_paths((), self.file, "service"):
            yield from self._service(path, service)

    def types(self) -> Iterator[str]:
        for path, message in _with_paths((), self.file, "message_type"):
            yield from self._message(path, message, message.name)
        for path, enum in _with_paths((), self.file, "enum_type"):
            yield from self._enum(path, enum)

    def _service(self, path: SourcePath, service: ServiceDescriptorProto) -> Iterator[str]:
        yield f"## {service.name}\n\n{self._comment(path)}"
        for child_path, method in _with_paths(path, service, "method"):
            roles = map(access_pb2.Role.Name, method.options.Extensions[access_pb2.access].roles)
            allowed = ", ".join(role.removeprefix("ROLE_").lower() for role in roles)
            reply = "a stream of " * method.server_streaming + _link(method.output_type)
            yield f"### {method.name}\n\n{self._comment(child_path)}"
            yield f"{_link(method.input_type)} → {reply}. Roles: {allowed}."

    def _message(self, path: SourcePath, message: DescriptorProto, name: str) -> Iterator[str]:
        yield _type_heading(name, self._comment(path))
        rows = [
            (f"`{field.name}`", _type(field, message), self._comment(child_path) + _access_note(field))
            for child_path, field in _with_paths(path, message, "field")
        ]
        yield from _table(("field", "type"), rows)
        for child_path, nested in _with_paths(path, message, "nested_type"):
            if not nested.options.map_entry:
                yield from self._message(child_path, nested, f"{name}.{nested.name}")
        for child_path, oneof in _with_paths(path, message, "oneof_decl"):
            if comment := self._comment(child_path):
                yield f"`{oneof.name}`: {comment}"

    def _enum(self, path: SourcePath, enum: EnumDescriptorProto) -> Iterator[str]:
        yield _type_heading(enum.name, self._comment(path))
        rows = [
            (f"`{value.name}`", str(value.number), self._comment(child_path))
            for child_path, value in _with_paths(path, enum, "value")
        ]
        yield from _table(("value", "number"), rows)

    def _comment(self, path: SourcePath) -> str:
        return re.sub(r"[<|*]", r"\\\g<0>", " ".join(self._comments.get(path, "").split()))


def _with_paths(path: SourcePath, parent: Any, field: str) -> Iterator[tuple[SourcePath, Any]]:
    number = parent.DESCRIPTOR.fields_by_name[field].number
    return (((*path, number, index), each) for index, each in enumerate(getattr(parent, field)))


def _table(headings: tuple[str, str], rows: Sequence[tuple[str, str, str]]) -> Iterator[str]:
    lines = [f"| {' | '.join(row)} |" for row in rows]
    if lines:
        yield "\n".join([f"| {' | '.join(headings)} | |", "|---|---|---|", *lines])


def _access_note(field: FieldDescriptorProto) -> str:
    return FIELD_ACCESS_NOTES.get(field.options.Extensions[access_pb2.field_access], "")


def _type_heading(name: str, comment: str) -> str:
    """With an anchor of its own, as an RPC and a message can share a name."""
    return f'### <a name="type-{name.lower()}"></a>{name}\n\n{comment}'


def _type(field: FieldDescriptorProto, message: DescriptorProto) -> str:
    entries = {nested.name: nested for nested in message.nested_type if nested.options.map_entry}
    if entry := entries.get(field.type_name.rpartition(".")[2]):
        return "map of {} to {}".format(*(_type(each, entry) for each in entry.field))
    name = _link(field.type_name) or field.Type.Name(field.type).removeprefix("TYPE_").lower()
    if field.proto3_optional:
        return f"optional {name}"
    if field.HasField("oneof_index"):
        return f"{name}, one of `{message.oneof_decl[field.oneof_index].name}`"
    return f"repeated {name}" if field.label == field.LABEL_REPEATED else name


def _link(full_name: str) -> str:
    if found := re.fullmatch(r"\.windfall\.api\.(\w+)\.v1\.(.+)", full_name):
        return f"[{found[2]}]({found[1]}.md#type-{found[2].lower()})"
    return full_name.rpartition(".")[2]


def page(name: str, sources: list[ProtoFile]) -> str:
    parts = [NOTICE, f"# windfall.api.{name}.v1"]
    for source in sorted(sources, key=lambda source: not source.file.service):
        are_events = source.file.name.endswith("/events.proto") and name != "events"
        parts += [*source.services(), "## Events" if are_events else "## Types", *source.types()]
    return "\n\n".join(parts) + "\n"


def index(packages: dict[str, list[ProtoFile]]) -> str:
    rows = []
    for name, sources in packages.items():
        files = [source.file for source in sources]
        rpcs = [each.name for file in files for service in file.service for each in service.method]
        types = [each.name for file in files for each in file.message_type]
        types += [each.name for file in files for each in file.enum_type]
        rows.append(f"| [{name}]({name}.md) | {', '.join(rpcs or types)} |")
    return "\n".join([NOTICE, "", INTRODUCTION, "| package | has |", "|---|---|", *rows, ""])


if __name__ == "__main__":
    buf = Path(sys.executable).with_name("buf")
    built = subprocess.check_output([buf, "build", "--exclude-imports", "-o", "-#format=binpb"], cwd=ROOT)
    packages: dict[str, list[ProtoFile]] = defaultdict(list)
    for file in sorted(FileDescriptorSet.FromString(built).file, key=lambda file: file.name):
        packages[file.package.split(".")[2]].append(ProtoFile(file))
    OUT.mkdir(exist_ok=True)
    (OUT / "README.md").write_text(index(packages), encoding="utf-8")
    for name, sources in packages.items():
        (OUT / f"{name}.md").write_text(page(name, sources), encoding="utf-8")
