"""Declares a client method in one line. It takes its request's fields, and is sync or async."""

import uuid
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Coroutine, Generator, Iterator
from typing import Any, Generic, ParamSpec, TypeVar, overload

from google.protobuf.descriptor import MethodDescriptor

from windfall.client.transport import AsyncTransport, Mode, SyncTransport

P = ParamSpec("P")
T = TypeVar("T")


class Stub(Generic[Mode]):
    def __init__(self, transport: Mode) -> None:
        self.transport: Mode = transport


class Rpc(Generic[P, T]):
    def __init__(self, request: Callable[P, Any], response: type[T]) -> None:
        self._request, self.gives = request, response
        self.method = _method_taking(request)

    @overload
    def __get__(self, stub: Stub[SyncTransport], owner: type) -> Callable[P, T]: ...
    @overload
    def __get__(self, stub: Stub[AsyncTransport], owner: type) -> Callable[P, Coroutine[Any, Any, T]]: ...
    def __get__(self, stub: Any, owner: type) -> Any:
        def call(*args: P.args, **fields: P.kwargs) -> Any:
            return stub.transport.send(self.method, _with_request_ids(self._request(*args, **fields)))

        return call


class Listing(Generic[P, T]):
    """A List call, as an iterator over the items of all its pages."""

    def __init__(self, request: Callable[P, Any], item: type[T]) -> None:
        self._request, self.gives = request, item
        self.method = _method_taking(request)

    @overload
    def __get__(self, stub: Stub[SyncTransport], owner: type) -> Callable[P, Iterator[T]]: ...
    @overload
    def __get__(self, stub: Stub[AsyncTransport], owner: type) -> Callable[P, AsyncIterator[T]]: ...
    def __get__(self, stub: Any, owner: type) -> Any:
        def call(*args: P.args, **fields: P.kwargs) -> Any:
            items = self.method.output_type.fields[0].name
            return stub.transport.pages(self.method, self._request(*args, **fields), items)

        return call


class Stream(Generic[P, T]):
    """A streaming call, as an iterator over its responses. It has no deadline: close it when you are done."""

    def __init__(self, request: Callable[P, Any], response: type[T]) -> None:
        self._request, self.gives = request, response
        self.method = _method_taking(request)

    @overload
    def __get__(self, stub: Stub[SyncTransport], owner: type) -> Callable[P, Generator[T, None, None]]: ...
    @overload
    def __get__(self, stub: Stub[AsyncTransport], owner: type) -> Callable[P, AsyncGenerator[T, None]]: ...
    def __get__(self, stub: Any, owner: type) -> Any:
        def call(*args: P.args, **fields: P.kwargs) -> Any:
            return stub.transport.stream(self.method, self._request(*args, **fields))

        return call


def _method_taking(request: Any) -> MethodDescriptor:
    """A package's service is in the file that has the package's name. A request may be in another."""
    file = request.DESCRIPTOR.file
    folder, name = file.package.replace(".", "/"), file.package.split(".")[-2]
    [service] = file.pool.FindFileByName(f"{folder}/{name}.proto").services_by_name.values()
    method: MethodDescriptor = service.methods_by_name[request.DESCRIPTOR.name.removesuffix("Request")]
    return method


def _with_request_ids(request: Any) -> Any:
    for each in getattr(request, "requests", [request]):
        if getattr(each, "request_id", None) == "":
            each.request_id = str(uuid.uuid4())
    return request
