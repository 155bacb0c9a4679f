"""`windfall health`."""

from http.client import HTTPException
from typing import Annotated
from urllib.request import ProxyHandler, build_opener

import grpc
import typer
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub

TIMEOUT_SECONDS = 3


def health(
    address: Annotated[
        str,
        typer.Argument(help="HOST:PORT, without TLS: a probe port will do. For a gateway, http://HOST:PORT."),
    ],
) -> None:
    """Ask a process whether it is serving. Exits with 1 if it is not."""
    state = _ask_gateway(address) if address.startswith("http://") else _ask_service(address)
    print(state)
    raise typer.Exit(state != "SERVING")


def _ask_gateway(url: str) -> str:
    try:
        with build_opener(ProxyHandler({})).open(
            f"{url.rstrip('/')}/healthz", timeout=TIMEOUT_SECONDS
        ) as page:
            return str(page.read(100).decode().strip())
    except (OSError, ValueError, HTTPException) as failure:
        return f"UNAVAILABLE: {failure}"


def _ask_service(address: str) -> str:
    with grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)]) as channel:
        try:
            check = HealthStub(channel).Check  # type: ignore[attr-defined]  # the type stubs omit it
            return HealthCheckResponse.ServingStatus.Name(
                check(HealthCheckRequest(), timeout=TIMEOUT_SECONDS).status
            )
        except grpc.RpcError as failure:
            return f"{failure.code().name}: {failure.details()}"
