"""`windfall health`."""

from typing import Annotated

import grpc
import typer
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub

TIMEOUT_SECONDS = 3


def health(
    address: Annotated[str, typer.Argument(help="HOST:PORT, without TLS: a probe port will do.")],
) -> None:
    """Ask a process whether it is serving. Exits with 1 if it is not."""
    with grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)]) as channel:
        try:
            check = HealthStub(channel).Check  # type: ignore[attr-defined]  # the type stubs omit it
            state = HealthCheckResponse.ServingStatus.Name(
                check(HealthCheckRequest(), timeout=TIMEOUT_SECONDS).status
            )
        except grpc.RpcError as failure:
            state = f"{failure.code().name}: {failure.details()}"
    print(state)
    raise typer.Exit(state != "SERVING")
