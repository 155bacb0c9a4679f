"""Turns a service's functions into gRPC handlers."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Mapping
from functools import cache
from typing import Any, TypeAlias

import grpc
from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import DecodeError, Message
from google.protobuf.message_factory import GetMessageClass
from opentelemetry.trace import SpanKind, StatusCode

from windfall.errors import DeadlineExceeded, Internal, InvalidArgument, Refusal, Unavailable, WindfallError
from windfall.rpc.access import Authenticator, UserRules, roles_of
from windfall.rpc.call import Call
from windfall.rpc.concurrency_limiter import ConcurrencyLimiter
from windfall.telemetry import traces
from windfall.telemetry.metrics import RPC_SECONDS
from windfall.values import MAX_ID_LENGTH
from windfall.wire import to_status

log = logging.getLogger(__name__)

Function: TypeAlias = Callable[..., Awaitable[Any]]
"""Takes the call and its request, and gives the response. A stream's also takes a Send."""

DEFAULT_DEADLINE_SECONDS = 30  # for callers that set none
_TAGS = ("user_id", "sender_id", "sku_id", "activity_id")


class Handler:
    """One RPC: admit the caller, parse, run, and turn a failure into a status."""

    def __init__(
        self, method: MethodDescriptor, door: ConcurrencyLimiter, doorman: Authenticator, function: Function
    ) -> None:
        self._method, self._door, self._doorman, self._function = method, door, doorman, function
        self._parse = GetMessageClass(method.input_type).FromString
        self._roles = roles_of(method)
        self._user_rules = UserRules(method.input_type)
        self._is_urgent = self._roles.isdisjoint({"user", "service"})  # operators must get through a stampede
        self._tracing = traces.is_on()
        service = method.full_name.split(".")[2]
        self._timer = cache(lambda reason: RPC_SECONDS.labels(service, method.name, reason))

    async def handle(self, data: bytes, context: Any) -> Any:
        started, weight = time.perf_counter(), 0
        reason = DeadlineExceeded.reason  # unless it ends before it is cancelled
        try:
            headers = dict(context.invocation_metadata())
            call = self._doorman.admit(headers, self._roles)
            request = self._read(call, data)
            if not call.is_internal:
                weight = self._door.enter(request, is_urgent=self._is_urgent)
            answering = self._answer(call, request, context)
            response = await (self._traced(answering, call, request, headers) if self._tracing else answering)
            reason = "OK"
            return response.SerializeToString()
        except WindfallError as error:
            reason, status = error.reason, to_status(error)
        finally:
            self._door.leave(weight)
            self._timer(reason).observe(time.perf_counter() - started)
        return await context.abort(*status)

    async def stream(self, data: bytes, context: Any) -> Any:
        """It is timed until its first response."""
        started: float | None = time.perf_counter()
        headers = dict(context.invocation_metadata())

        def answered(reason: str) -> None:
            nonlocal started
            if started is not None:
                self._timer(reason).observe(time.perf_counter() - started)
            started = None

        async def send(response: bytes) -> None:
            self._doorman.admit(headers, self._roles)  # its token may have expired since
            answered("OK")
            try:
                await context.write(response)
            except grpc.aio.InternalError:
                raise Unavailable("the caller has gone") from None

        try:
            call = self._doorman.admit(headers, self._roles)
            async with self._door.until_closed():
                return await self._function(call, self._read(call, data), send)
        except WindfallError as error:
            answered(error.reason)
            status = to_status(error)
        except Exception:
            log.exception("%s failed", self._method.full_name)
            answered(Internal.reason)
            status = to_status(Internal())
        return await context.abort(*status)

    def _read(self, call: Call, data: bytes) -> Any:
        try:
            request = self._parse(data)
        except DecodeError:
            raise InvalidArgument(
                field="request", problem=f"is not a {self._method.input_type.name}"
            ) from None
        if call.user_id:
            self._user_rules.enforce(request, call.user_id)
        return request

    async def _answer(self, call: Call, request: Any, context: Any) -> Any:
        try:
            if context.time_remaining() is not None:
                return await self._function(call, request)
            async with asyncio.timeout(DEFAULT_DEADLINE_SECONDS):
                return await self._function(call, request)
        except WindfallError:
            raise
        except TimeoutError:
            raise DeadlineExceeded from None
        except Exception:
            log.exception("%s failed", self._method.full_name)
            raise Internal from None

    async def _traced(
        self, answering: Awaitable[Message], call: Call, request: Any, headers: Mapping[str, str]
    ) -> Message:
        header, service = headers.get(traces.HEADER), self._method.containing_service.full_name
        if call.is_internal and not header:  # what it is a step of was not sampled
            return await answering
        tags = {
            f"windfall.{tag}": value[:MAX_ID_LENGTH] for tag in _TAGS if (value := getattr(request, tag, ""))
        }
        tags |= {"rpc.system": "grpc", "rpc.service": service, "rpc.method": self._method.name}
        parent = traces.remote(header) if header else None
        with traces.span(f"{service}/{self._method.name}", parent, SpanKind.SERVER, tags) as span:
            try:
                return await answering
            except WindfallError as error:
                log.debug("%s: %s", self._method.name, error.reason)
                span.set_attribute("windfall.reason", error.reason)
                if not isinstance(error, Refusal):
                    span.set_status(StatusCode.ERROR)
                raise
