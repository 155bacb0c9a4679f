"""Who has signed in, and which RPCs their roles allow."""

from windfall.cli.console.endpoints import READ_SECONDS, Input, endpoint, roles_in
from windfall.client import Client
from windfall.gateway.methods import public_methods
from windfall.rpc.access import roles_of


@endpoint("admin", "support", "fulfilment", timeout_seconds=READ_SECONDS)
def session(client: Client, _: Input) -> object:
    caller = client.admin.get_caller()
    roles = roles_in(caller)
    allowed = {
        f"{method.full_name.split('.')[2]}.{method.name}": path
        for path, method in public_methods().items()
        if roles & roles_of(method)
    }
    return {"subject": caller.subject, "roles": sorted(roles), "timezone": caller.timezone, "rpcs": allowed}


ENDPOINTS = (session,)
