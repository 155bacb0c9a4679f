"""One page of several List calls together, in the order of time. It reads about a page of each."""

import base64
import zlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pydantic import TypeAdapter

from windfall.client import Client
from windfall.client.stub import Listing
from windfall.errors import InvalidArgument, Transient

PAGE_SIZE = 25


class Source(NamedTuple):
    request: Any  # of a List call
    time_field: str = "create_time"
    identify: Callable[[Any], str] = lambda item: item.id


class _Position(NamedTuple):
    """Where an item is. Its index would not do, as new items push the others down the first page."""

    page_token: str = ""
    checksum: int = 0  # of its id


_POSITIONS = TypeAdapter(dict[str, _Position])


@dataclass
class MergedPage:
    items: list[tuple[str, Any]] = field(default_factory=list)  # each with its source's name
    next_page: str = ""
    missing: list[str] = field(default_factory=list)  # the sources whose service did not answer


def merged_page(
    client: Client, sources: Mapping[str, Source], page: str, *, newest_first: bool = True
) -> MergedPage:
    """`page` is empty, or the `next_page` of the page before. It fails only if no source answers."""
    positions = _read_positions(page, sources) if page else dict.fromkeys(sources, _Position())
    readers = {name: _read(client, sources[name], start) for name, start in positions.items()}
    result, heads = MergedPage(), dict[str, Any]()

    def advance(name: str) -> None:
        try:
            positions[name], heads[name] = next(readers[name])
        except StopIteration:
            del positions[name]
        except Transient:
            result.missing.append(name)
            if len(result.missing) == len(readers):
                raise

    def time_of(name: str) -> int:
        return int(getattr(heads[name], sources[name].time_field).ToMicroseconds())

    for name in readers:
        advance(name)
    while heads and len(result.items) < PAGE_SIZE:
        name = (max if newest_first else min)(heads, key=time_of)
        result.items.append((name, heads.pop(name)))
        advance(name)
    if heads:
        result.next_page = base64.urlsafe_b64encode(_POSITIONS.dump_json(positions)).decode()
    return result


def _read(client: Client, source: Source, start: _Position) -> Iterator[tuple[_Position, Any]]:
    request, method = source.request, Listing(type(source.request), object).method
    request.page_size, request.page_token = PAGE_SIZE + 1, start.page_token
    while True:
        reply = client.admin.transport.send(method, request)
        items = getattr(reply, method.output_type.fields[0].name)
        positions = [_Position(request.page_token, zlib.crc32(source.identify(i).encode())) for i in items]
        # If the item has left this page, some are shown again, and none is lost.
        first = positions.index(start) if start in positions else 0
        yield from zip(positions[first:], items[first:], strict=True)
        if not reply.next_page_token:
            return
        request.page_token = reply.next_page_token


def _read_positions(page: str, sources: Mapping[str, Source]) -> dict[str, _Position]:
    try:
        positions = _POSITIONS.validate_json(base64.urlsafe_b64decode(page))
    except ValueError:
        positions = {}
    if not positions or positions.keys() - sources.keys():
        raise InvalidArgument(field="page", problem="is not a page of this list")
    return positions
