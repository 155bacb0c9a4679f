"""Every RPC, found from the protos themselves."""

from contextlib import closing

from google.protobuf.message_factory import GetMessageClass

from windfall.cli import services
from windfall.runtime.admin.reports import ADMIN_API

METHODS = {
    f"{api.full_name.split('.')[2]}.{method.name}": method
    for api in (*(service.api for service in services.load()), ADMIN_API)
    for method in api.methods
}


def call(client, name, **fields):
    """As any caller's generated code would: with nothing filled in."""
    method = METHODS[name]
    transport, request = client.credit.transport, GetMessageClass(method.input_type)(**fields)
    if method.server_streaming:
        with closing(transport.stream(method, request)) as responses:
            return next(responses)
    return transport.send(method, request)
