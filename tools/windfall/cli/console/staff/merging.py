"""One page of several List calls together, in the order of time. It reads about a page of each."""

import base64
import zlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, NamedTuple

from pydantic import TypeAdapter

from windfall.client import Client
from windfall.client.stub import Listing
from windfall.errors import InvalidArgument, Transient

PAGE_SIZE = 25
_MAX_SKIPPED = 1000  # the items that may have been added since the page before was read


class Source(NamedTuple):
    request: Any  # of a List call
    time_field: str = "create_time"
    identify: Callable[[Any], str] = lambda item: item.id


class _Position(NamedTuple):
    """Where an item is. Its index would not do, as new items push the others down the first page."""

    page_token: str = ""
    time: int = 0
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
    direction = -1 if newest_first else 1
    readers = {
        name: _resume(_read(client, sources[name], start.page_token), start, direction)
        for name, start in positions.items()
    }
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

    for name in readers:
        advance(name)
    while heads and len(result.items) < PAGE_SIZE:
        name = min(heads, key=lambda each: positions[each].time * direction)
        result.items.append((name, heads.pop(name)))
        advance(name)
    if heads:
        result.next_page = base64.urlsafe_b64encode(_POSITIONS.dump_json(positions)).decode()
    return result


def _read(client: Client, source: Source, page_token: str) -> Iterator[tuple[_Position, Any]]:
    request, method = source.request, Listing(type(source.request), object).method
    request.page_size, request.page_token = PAGE_SIZE + 1, page_token
    while True:
        reply = client.admin.transport.send(method, request)
        for item in getattr(reply, method.output_type.fields[0].name):
            time, id = getattr(item, source.time_field).ToMicroseconds(), source.identify(item)
            yield _Position(request.page_token, time, zlib.crc32(id.encode())), item
        if not reply.next_page_token:
            return
        request.page_token = reply.next_page_token


def _resume(
    items: Iterator[tuple[_Position, Any]], start: _Position, direction: int
) -> Iterator[tuple[_Position, Any]]:
    """Skips to the item at `start`. If that has left the list, it keeps all the others of the same time."""
    kept = []
    for skipped, (position, item) in enumerate(items if start.time else ()):
        if skipped > _MAX_SKIPPED:
            raise InvalidArgument(field="page", problem="is out of date; start again from the first page")
        past = (position.time - start.time) * direction
        if past == 0 and position.checksum == start.checksum:
            kept = [(position, item)]
            break
        if past >= 0:
            kept.append((position, item))
        if past > 0:
            break
    yield from chain(kept, items)


def _read_positions(page: str, sources: Mapping[str, Source]) -> dict[str, _Position]:
    try:
        positions = _POSITIONS.validate_json(base64.urlsafe_b64decode(page))
    except ValueError:
        positions = {}
    if not positions or positions.keys() - sources.keys():
        raise InvalidArgument(field="page", problem="is not a page of this list")
    return positions
