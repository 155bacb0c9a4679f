"""Generate docs/api, a page for each package, from the protos and their comments."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from google.protobuf.descriptor_pb2 import (
    DescriptorProto,
    FieldDescriptorProto,
    FileDescriptorProto,
)

from scripts.comments import ROOT, all_comments, proto_files
from windfall.api.access.v1 import access_pb2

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


def services(file: FileDescriptorProto) -> Iterator[str]:
    for service in file.service:
        yield f"## {service.name}\n\n{_comment(file, service.name)}"
        for method in service.method:
            roles = map(access_pb2.Role.Name, method.options.Extensions[access_pb2.access].roles)
            allowed = ", ".join(role.removeprefix("ROLE_").lower() for role in roles)
            reply = "a stream of " * method.server_streaming + _link(method.output_type)
            yield f"### {method.name}\n\n{_comment(file, service.name, method.name)}"
            yield f"{_link(method.input_type)} → {reply}. Roles: {allowed}."


def types(file: FileDescriptorProto) -> Iterator[str]:
    for message in file.message_type:
        yield from _message(file, message, message.name)
    for enum in file.enum_type:
        yield _type_heading(enum.name, _comment(file, enum.name))
        rows = [
            (f"`{each.name}`", str(each.number), _comment(file, enum.name, each.name)) for each in enum.value
        ]
        yield from _table(("value", "number"), rows)


def _message(file: FileDescriptorProto, message: DescriptorProto, name: str) -> Iterator[str]:
    yield _type_heading(name, _comment(file, name))
    rows = [
        (f"`{field.name}`", _type(field, message), _comment(file, name, field.name) + _access_note(field))
        for field in message.field
    ]
    yield from _table(("field", "type"), rows)
    for nested in message.nested_type:
        if not nested.options.map_entry:
            yield from _message(file, nested, f"{name}.{nested.name}")
    for oneof in message.oneof_decl:
        if comment := _comment(file, name, oneof.name):
            yield f"`{oneof.name}`: {comment}"


def _comment(file: FileDescriptorProto, *names: str) -> str:
    return re.sub(r"[<|*]", r"\\\g<0>", all_comments().get(".".join([file.package, *names]), ""))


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


def page(name: str, files: list[FileDescriptorProto]) -> str:
    parts = [NOTICE, f"# windfall.api.{name}.v1"]
    for file in sorted(files, key=lambda file: not file.service):
        are_events = file.name.endswith("/events.proto") and name != "events"
        parts += [*services(file), "## Events" if are_events else "## Types", *types(file)]
    return "\n\n".join(parts) + "\n"


def index(packages: dict[str, list[FileDescriptorProto]]) -> str:
    rows = []
    for name, files in packages.items():
        rpcs = [each.name for file in files for service in file.service for each in service.method]
        names = [each.name for file in files for each in file.message_type]
        names += [each.name for file in files for each in file.enum_type]
        rows.append(f"| [{name}]({name}.md) | {', '.join(rpcs or names)} |")
    return "\n".join([NOTICE, "", INTRODUCTION, "| package | has |", "|---|---|", *rows, ""])


if __name__ == "__main__":
    packages: dict[str, list[FileDescriptorProto]] = defaultdict(list)
    for file in proto_files():
        packages[file.package.split(".")[2]].append(file)
    OUT.mkdir(exist_ok=True)
    (OUT / "README.md").write_text(index(packages), encoding="utf-8")
    for name, files in packages.items():
        (OUT / f"{name}.md").write_text(page(name, files), encoding="utf-8")
