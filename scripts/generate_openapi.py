"""Generate the OpenAPI document of the HTTP API from the protos and their comments."""

import json
from importlib.metadata import version
from typing import Any, TypeAlias

from google.protobuf.descriptor import Descriptor, EnumDescriptor, FieldDescriptor, MethodDescriptor

from scripts.comments import ROOT, comment_on
from windfall.api.access.v1 import access_pb2
from windfall.gateway.failures import HTTP_STATUSES
from windfall.gateway.methods import public_methods
from windfall.rpc.access import roles_of
from windfall.wire import ORIGIN_HEADER, has_side_effects

Json: TypeAlias = dict[str, Any]

# The first is served, and the second is for readers of the docs.
OUTPUTS = ROOT / "libs/public/windfall/api/openapi.json", ROOT / "docs/api/openapi.json"
INTRODUCTION = (
    "Windfall's RPCs in the Connect protocol, generated from its protos. A response leaves out each field"
    " that has its default, and gives 64-bit integers as text. A request may also use the protos' snake_case"
    " names, as the descriptions do."
)
FIELD_ACCESS_NOTES = {
    access_pb2.FIELD_ACCESS_ACTING_USER: " With a `user` token, it must be the token's subject.",
    access_pb2.FIELD_ACCESS_NOT_FOR_USERS: " A `user` token may not set it.",
}
SCALARS: dict[int, Json] = {
    FieldDescriptor.TYPE_BOOL: {"type": "boolean"},
    FieldDescriptor.TYPE_BYTES: {"type": "string", "format": "byte"},
    FieldDescriptor.TYPE_DOUBLE: {"type": "number", "format": "double"},
    FieldDescriptor.TYPE_INT32: {"type": "integer", "format": "int32"},
    FieldDescriptor.TYPE_INT64: {"type": ["string", "integer"], "format": "int64", "pattern": "^-?[0-9]+$"},
    FieldDescriptor.TYPE_STRING: {"type": "string"},
}
WELL_KNOWN: dict[str, Json] = {
    "google.protobuf.Duration": {"type": "string", "pattern": r"^-?[0-9]+(\.[0-9]{1,9})?s$"},
    "google.protobuf.Struct": {"type": "object"},
    "google.protobuf.Timestamp": {"type": "string", "format": "date-time"},
}
TEXT = {"type": "string"}
ERROR_DETAIL = {
    "type": TEXT,
    "value": TEXT | {"description": "The detail as protobuf, in base64."},
    "debug": {"type": "object", "description": "The same as JSON. An ErrorInfo has `reason` and `metadata`."},
}
ERROR = {
    "type": "object",
    "required": ["code", "message", "details"],
    "properties": {
        "code": TEXT | {"enum": sorted(code.lower() for code in (*HTTP_STATUSES, "INTERNAL", "UNKNOWN"))},
        "message": TEXT,
        "details": {
            "type": "array",
            "description": "The first is a google.rpc.ErrorInfo.",
            "items": {"type": "object", "properties": ERROR_DETAIL},
        },
    },
}
HEADERS: dict[str, Json] = {
    "connect-timeout-ms": {
        "description": "The deadline. Default: 30 s, or none for a stream.",
        "schema": {"type": "integer", "minimum": 1, "maximum": 10**10 - 1},
    },
    ORIGIN_HEADER: {
        "description": "On a suite that asks for no token, the name that scopes your request ids.",
        "schema": TEXT,
    },
}


class Schemas(dict[str, Json]):
    """The types that have been referred to, by their full names."""

    def refer_to(self, kind: Descriptor | EnumDescriptor) -> Json:
        if kind.full_name in WELL_KNOWN:
            return WELL_KNOWN[kind.full_name]
        if kind.full_name not in self:
            self[kind.full_name] = (
                self._enum(kind) if isinstance(kind, EnumDescriptor) else self._message(kind)
            )
        return _reference("schemas", kind.full_name)

    def _enum(self, enum: EnumDescriptor) -> Json:
        meanings = (f"- `{value.name}`: {comment_on(enum, value.name)}" for value in enum.values)
        description = "\n".join([comment_on(enum), "", *meanings])
        return {"type": "string", "description": description, "enum": [value.name for value in enum.values]}

    def _message(self, message: Descriptor) -> Json:
        choices = (
            f"Only one of {', '.join(f'`{field.json_name}`' for field in oneof.fields)} may be set."
            for oneof in message.oneofs
            if len(oneof.fields) > 1
        )
        return {
            "type": "object",
            "title": message.name,
            "description": " ".join([comment_on(message), *choices]),
            "properties": {field.json_name: self._field(field) for field in message.fields},
        }

    def _field(self, field: FieldDescriptor) -> Json:
        if field.message_type and field.message_type.GetOptions().map_entry:
            values = self._value(field.message_type.fields_by_name["value"])
            schema = {"type": "object", "additionalProperties": values}
        else:
            schema = (
                {"type": "array", "items": self._value(field)} if field.is_repeated else self._value(field)
            )
        options: Any = field.GetOptions()
        note = FIELD_ACCESS_NOTES.get(options.Extensions[access_pb2.field_access], "")
        return schema | {"description": comment_on(field) + note}

    def _value(self, field: FieldDescriptor) -> Json:
        kind = field.message_type or field.enum_type
        return self.refer_to(kind) if kind else SCALARS[field.type]


def operations(method: MethodDescriptor, schemas: Schemas) -> Json:
    service, roles = method.full_name.split(".")[2], sorted(roles_of(method) - {"internal"})
    content_type = "application/connect+json" if method.server_streaming else "application/json"
    request, response = (
        {content_type: {"schema": schemas.refer_to(each)}} for each in (method.input_type, method.output_type)
    )
    framing = " Each message follows a byte of flags and four of length." * method.server_streaming
    headers = [_reference("parameters", name) for name in HEADERS]
    shared: Json = {
        "tags": [service],
        "summary": method.name,
        "description": f"{comment_on(method)}\n\nRoles: {', '.join(roles)}.{framing}",
        "x-roles": roles,
        "responses": {
            "200": {"description": comment_on(method.output_type), "content": response},
            "default": _reference("responses", "Error"),
        },
    }
    post = {"parameters": headers, "requestBody": {"required": True, "content": request}}
    verbs = {"post": {"operationId": f"{service}_{method.name}"} | shared | post}
    if not (has_side_effects(method) or method.server_streaming):
        message = {"name": "message", "in": "query", "required": True, "content": request}
        get = {"parameters": [message, *headers]}
        verbs["get"] = {"operationId": f"{service}_{method.name}_by_get"} | shared | get
    return verbs


def document() -> Json:
    schemas, methods = Schemas(Error=ERROR), public_methods()
    paths = {path: operations(method, schemas) for path, method in methods.items()}
    services = dict.fromkeys(method.containing_service for method in methods.values())
    failure = {"application/json": {"schema": _reference("schemas", "Error")}}
    return {
        "openapi": "3.1.0",
        "info": {"title": "Windfall", "version": version("windfall"), "description": INTRODUCTION},
        "tags": [
            {"name": each.full_name.split(".")[2], "description": comment_on(each)} for each in services
        ],
        "security": [{"token": []}, {}],  # `windfall dev` asks for none
        "paths": paths,
        "components": {
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer", "bearerFormat": "JWT"}},
            "parameters": {name: {"name": name, "in": "header"} | each for name, each in HEADERS.items()},
            "responses": {"Error": {"description": "A failure, with its reason.", "content": failure}},
            "schemas": dict(sorted(schemas.items())),
        },
    }


def _reference(section: str, name: str) -> Json:
    return {"$ref": f"#/components/{section}/{name}"}


if __name__ == "__main__":
    text = json.dumps(document(), indent=1, ensure_ascii=False) + "\n"
    for output in OUTPUTS:
        output.write_text(text, encoding="utf-8")
