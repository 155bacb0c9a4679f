"""An error in the Connect protocol's form, with the details that it has over gRPC."""

import base64
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from aiohttp import web
from google.protobuf import json_format, symbol_database
from google.protobuf.any_pb2 import Any as Detail
from google.rpc import status_pb2

from windfall.errors import WindfallError
from windfall.wire import to_status

HTTP_STATUSES = {
    "INVALID_ARGUMENT": HTTPStatus.BAD_REQUEST,
    "FAILED_PRECONDITION": HTTPStatus.BAD_REQUEST,
    "OUT_OF_RANGE": HTTPStatus.BAD_REQUEST,
    "UNAUTHENTICATED": HTTPStatus.UNAUTHORIZED,
    "PERMISSION_DENIED": HTTPStatus.FORBIDDEN,
    "NOT_FOUND": HTTPStatus.NOT_FOUND,
    "ALREADY_EXISTS": HTTPStatus.CONFLICT,
    "ABORTED": HTTPStatus.CONFLICT,
    "RESOURCE_EXHAUSTED": HTTPStatus.TOO_MANY_REQUESTS,
    "UNIMPLEMENTED": HTTPStatus.NOT_IMPLEMENTED,
    "UNAVAILABLE": HTTPStatus.SERVICE_UNAVAILABLE,
    "DEADLINE_EXCEEDED": HTTPStatus.GATEWAY_TIMEOUT,
}


class Unsupported(WindfallError):
    """A path, a verb or an encoding that is not served. It is not one of the suite's reasons."""

    code = reason = "UNIMPLEMENTED"

    def __init__(
        self, message: str, status: int = HTTPStatus.NOT_IMPLEMENTED, headers: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(message)
        self.status, self.headers = status, headers


def error_body(error: WindfallError) -> dict[str, Any]:
    _, message, [(_, status)] = to_status(error)
    details = status_pb2.Status.FromString(status).details
    return {"code": error.code.lower(), "message": message, "details": list(map(_detail, details))}


def error_response(error: WindfallError) -> web.Response:
    if isinstance(error, Unsupported):
        return web.json_response(error_body(error), status=error.status, headers=error.headers)
    response = web.json_response(error_body(error), status=HTTP_STATUSES.get(error.code, 500))
    if wait := error.metadata.get("retry_after_ms"):
        response.headers["retry-after"] = str(-(int(wait) // -1000))
    return response


def _detail(detail: Detail) -> dict[str, Any]:
    """`debug` repeats `value` as JSON, for callers that have no protobuf library."""
    name = detail.TypeName()
    message = symbol_database.Default().GetSymbol(name).FromString(detail.value)
    value = base64.b64encode(detail.value).decode().rstrip("=")
    return {"type": name, "value": value, "debug": json_format.MessageToDict(message)}
