"""The RPCs that are served over HTTP. They come from the protos, so a new one needs no code here."""

from functools import cache
from importlib import import_module

from google.protobuf.descriptor import MethodDescriptor

from windfall import registry
from windfall.rpc.access import roles_of


@cache
def public_methods() -> dict[str, MethodDescriptor]:
    """By path, such as /windfall.api.credit.v1.CreditService/GetBalance."""
    files = (
        import_module(f"windfall.api.{name}.v1.{name}_pb2").DESCRIPTOR for name in (*registry.NAMES, "admin")
    )
    return {
        f"/{service.full_name}/{method.name}": method
        for file in files
        for service in file.services_by_name.values()
        for method in service.methods
        if roles_of(method) - {"internal"}
    }
