"""Turns a service's functions into gRPC handlers."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from typing import Any, TypeAlias

import grpc
from google.protobuf.descriptor import MethodDescriptor, ServiceDescriptor
from google.protobuf.message import DecodeError, Message
from google.protobuf.message_factory import GetMessageClass

from windfall.errors import DeadlineExceeded, Internal, InvalidArgument, WindfallError
from windfall.rpc.call import Call
from windfall.rpc.door import Door
from windfall.values import id_problem
from windfall.wire import ORIGIN_HEADER, to_status

log = logging.getLogger(__name__)

Function: TypeAlias = Callable[[Call, Any], Awaitable[Message]]

DEFAULT_DEADLINE_SECONDS = 30  # for callers that set none
_ALWAYS_OPEN = nullcontext()


def service_handler(
    service: ServiceDescriptor, door: Door, function_for: Callable[[MethodDescriptor], Function]
) -> grpc.GenericRpcHandler:
    handlers = {
        method.name: _method_handler(method, door, function_for(method)) for method in service.methods
    }
    return grpc.method_handlers_generic_handler(service.full_name, handlers)


def _method_handler(
    method: MethodDescriptor, door: Door, function: Function
) -> "grpc.RpcMethodHandler[bytes, bytes]":
    parse = GetMessageClass(method.input_type).FromString

    async def answer(call: Call, data: bytes, context: Any) -> Message:
        try:
            request = parse(data)
        except DecodeError:
            raise InvalidArgument(field="request", problem=f"is not a {method.input_type.name}") from None
        if context.time_remaining() is not None:
            return await function(call, request)
        try:
            async with asyncio.timeout(DEFAULT_DEADLINE_SECONDS):
                return await function(call, request)
        except TimeoutError:
            raise DeadlineExceeded from None

    async def handle(data: bytes, context: Any) -> Any:
        try:
            call = _call(context)
            with _ALWAYS_OPEN if call.is_later_step else door:
                return (await answer(call, data, context)).SerializeToString()
        except WindfallError as error:
            status = to_status(error)
        except Exception:
            log.exception("%s failed", method.full_name)
            status = to_status(Internal())
        return await context.abort(*status)

    return grpc.unary_unary_rpc_method_handler(handle)


def _call(context: Any) -> Call:
    for name, value in context.invocation_metadata():
        if name == ORIGIN_HEADER:
            if problem := id_problem(value):
                raise InvalidArgument(field=ORIGIN_HEADER, problem=problem)
            return Call(value)
    return Call("")
