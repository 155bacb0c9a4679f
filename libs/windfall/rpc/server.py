"""The gRPC server, with reflection and health."""

from collections.abc import Callable, Sequence

import grpc
from google.protobuf.descriptor import MethodDescriptor, ServiceDescriptor
from google.rpc import error_details_pb2  # noqa: F401  # so that reflection can describe ErrorInfo
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from windfall.batching import wait_for_survivors
from windfall.rpc.door import Door
from windfall.rpc.handlers import Function, service_handler
from windfall.settings import CannotStart

MAX_MESSAGE_BYTES = 4 * 2**20

_OPTIONS = [
    ("grpc.so_reuseport", 0),  # or a stale server would silently share the port
    ("grpc.max_receive_message_length", MAX_MESSAGE_BYTES),
    ("grpc.max_connection_age_ms", 300_000),  # so that new replicas get their share of old callers
    ("grpc.server.max_pending_requests", 10_000),
    ("grpc.server.max_pending_requests_hard_limit", 20_000),
]


class Server:
    def __init__(self, listen: str, interceptors: Sequence[grpc.aio.ServerInterceptor] = ()) -> None:
        self._server = grpc.aio.server(options=_OPTIONS, interceptors=interceptors)
        self._health = health.aio.HealthServicer()
        self._names: list[str] = []
        self._door = Door()
        try:
            port = self._server.add_insecure_port(listen)
        except RuntimeError:
            raise CannotStart(f"can't listen on {listen}: is it a free HOST:PORT of this machine?") from None
        self.address = f"{listen.rpartition(':')[0]}:{port}"

    def mount(self, service: ServiceDescriptor, function_for: Callable[[MethodDescriptor], Function]) -> None:
        self._names.append(service.full_name)
        self._server.add_generic_rpc_handlers([service_handler(service, self._door, function_for)])

    async def start(self) -> None:
        health_pb2_grpc.add_HealthServicer_to_server(self._health, self._server)
        names = [*self._names, health.SERVICE_NAME, reflection.SERVICE_NAME]
        reflection.enable_server_reflection(names, self._server)
        await self.report(dict.fromkeys(self._names, False))
        await self._server.start()

    async def report(self, ready: dict[str, bool]) -> None:
        """Publish each service's health, and the whole process's under the empty name."""
        for name, serving in {**ready, "": all(ready.values())}.items():
            states = health_pb2.HealthCheckResponse
            await self._health.set(name, states.SERVING if serving else states.NOT_SERVING)

    async def drain(self, seconds: float) -> None:
        await self._health.enter_graceful_shutdown()
        await self._door.close(seconds)
        await wait_for_survivors(seconds)
        await self._server.stop(seconds)
