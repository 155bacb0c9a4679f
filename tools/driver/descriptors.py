"""Every RPC's descriptor, by a name such as "credit.Grant", and a way to call it by that name."""

from collections.abc import Generator
from contextlib import closing
from typing import Any, cast

from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message_factory import GetMessageClass

from windfall.cli import services
from windfall.client import Client
from windfall.runtime.admin.reports import ADMIN_API

METHODS: dict[str, MethodDescriptor] = {
    f"{api.full_name.split('.')[2]}.{method.name}": method
    for api in (*(service.api for service in services.load()), ADMIN_API)
    for method in api.methods
}


def call(client: Client, name: str, **fields: Any) -> Any:
    """Call an RPC as generated code would, with no request id filled in. Reads one message of a stream."""
    method = METHODS[name]
    transport, request = client.credit.transport, GetMessageClass(method.input_type)(**fields)
    if method.server_streaming:
        with closing(cast(Generator[Any, None, None], transport.stream(method, request))) as responses:
            return next(responses)
    return transport.send(method, request)
