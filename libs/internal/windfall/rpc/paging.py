"""Paging by the last row's key (AIP-158), which neither skips nor repeats rows as others arrive."""

import asyncio
import base64
import json
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import Any, TypeAlias, TypeVar

import sqlalchemy as sa
from google.protobuf.message import Message

from windfall.errors import InvalidArgument
from windfall.store import Database, Table, View, digest
from windfall.store.table import Names, R
from windfall.values import MAX_INT64
from windfall.values.sizes import MIB, chunks

T = TypeVar("T")
M = TypeVar("M", bound=Message)
Narrow: TypeAlias = Callable[[View, list[Any]], Iterable[sa.ColumnElement[bool]]]

DEFAULT_PAGE_SIZE = 50
MAX_PAGE_SIZE = 1000
MAX_PAGE_BYTES = 3 * MIB  # a page of large items ends early, within gRPC's default limit of 4 MiB
_MAX_TOKEN_LENGTH = 8192


class Page:
    def __init__(self, request: Any, default_size: int = DEFAULT_PAGE_SIZE) -> None:
        if request.page_size < 0:
            raise InvalidArgument(field="page_size", problem="must not be negative")
        self.size: int = min(request.page_size or default_size, MAX_PAGE_SIZE)
        filters = [(f.name, str(v)) for f, v in request.ListFields() if not f.name.startswith("page_")]
        self._query = digest(request.DESCRIPTOR.full_name, filters)
        self._token: str = request.page_token

    def after(self, *kinds: type) -> list[Any]:
        """The position that the page starts after, with a value of each kind. Empty for the first page."""
        if not self._token:
            return []
        with suppress(ValueError, TypeError, RecursionError):
            checksum, *after = json.loads(base64.urlsafe_b64decode(self._token[:_MAX_TOKEN_LENGTH]))
            # The checksum is not signed, so it catches mistakes but not forgeries.
            if checksum == digest(self._query, *after) and tuple(map(_kind_of, after)) == kinds:
                return list(after)
        raise InvalidArgument(field="page_token", problem="is not from this call with these fields")

    def token(self, after: Sequence[Any]) -> str:
        encoded = json.dumps([digest(self._query, *after), *after], separators=(",", ":"))
        return base64.urlsafe_b64encode(encoded.encode()).decode()

    def paginate(self, items: Sequence[T]) -> tuple[Sequence[T], str]:
        """Page through a short list that is in memory. Returns this page's items and the next token."""
        [start] = self.after(int) or [0]
        end = start + self.size
        return items[start:end], self.token([end]) if items[end:] else ""

    def paginate_large(
        self, items: Sequence[T], to_message: Callable[[T], M], max_bytes: int = MAX_PAGE_BYTES
    ) -> tuple[list[M], str]:
        """Like `paginate`, for items that can be large. It makes only the messages that it needs."""
        [start] = self.after(int) or [0]
        messages = map(to_message, items[start : start + self.size])
        page = next(chunks(messages, lambda message: message.ByteSize(), max_bytes), [])
        end = start + len(page)
        return page, self.token([end]) if end < len(items) else ""

    def shorten(
        self, messages: list[M], rows: Sequence[object], order: Sequence[str], token: str
    ) -> tuple[list[M], str]:
        """For a page that `fetch` gave, whose messages hold more than its rows. Ends it early if need be."""
        page = next(chunks(messages, lambda message: message.ByteSize(), MAX_PAGE_BYTES), [])
        if len(page) < len(messages):
            token = self.token([getattr(rows[len(page) - 1], field) for field in order])
        return page, token

    async def fetch(
        self,
        source: Database | Sequence[Database],
        table: Table[R],
        *where: sa.ColumnElement[bool],
        order: Sequence[str],
        newest_first: bool = False,
        slot: int | None = None,
        bytes_of: Callable[[R], int] = lambda row: 0,
        rows_per_read: int = MAX_PAGE_SIZE + 1,
        keep: Callable[[R], bool] = lambda row: True,
        index: Names = (),
        narrow: Narrow = lambda view, after: [sa.true()],
    ) -> tuple[list[R], str]:
        """Returns this page's rows and the next token. The `order` fields must be unique among the matching
        rows. `keep` filters by a condition that SQL can't test. `narrow` gives conditions for the only
        ranges after a position that can hold a match, in the page's order."""
        # For rows that can be large, `bytes_of` bounds the page, and `rows_per_read` the memory.
        limit = min(self.size + 1, rows_per_read)
        columns = [getattr(table.c, field) for field in order]
        order_by = [column.desc() for column in columns] if newest_first else columns

        def position(row: R) -> list[Any]:
            return [getattr(row, field) for field in order]

        def select(after: list[Any], view: View) -> list[R]:
            past = [after_position(columns, after, descending=newest_first)] if after else []
            rows: list[R] = []
            for within in narrow(view, after):
                rows += view.select(
                    table, *where, *past, within, slot=slot, order_by=order_by, limit=limit, index=index
                )
                if len(rows) >= limit:
                    break
            return rows

        databases = [source] if isinstance(source, Database) else source
        kept: list[R] = []
        after = self.after(*(table.stored_as[field] for field in order))
        while len(kept) <= self.size and (not kept[1:] or sum(map(bytes_of, kept)) <= MAX_PAGE_BYTES):
            found = await asyncio.gather(*(each.read(partial(select, after)) for each in databases))
            rows = sorted(chain(*found), key=position, reverse=newest_first)[:limit]
            kept += filter(keep, rows)
            if len(rows) < limit:
                break
            after = position(rows[-1])
        page = next(chunks(kept[: self.size], bytes_of, MAX_PAGE_BYTES), [])
        return page, self.token(position(page[-1])) if len(page) < len(kept) else ""


def _kind_of(value: object) -> type | None:
    """The value's type, or None if no column could hold it."""
    if isinstance(value, str):
        return str if value.encode(errors="replace").decode() == value else None
    return int if type(value) is int and 0 <= value <= MAX_INT64 else None


def after_position(
    columns: Sequence[Any], after: Sequence[Any], *, descending: bool
) -> sa.ColumnElement[bool]:
    """The condition for rows after a position. It compares column by column, because MySQL uses no index to
    compare tuples."""
    past: sa.ColumnElement[bool] = columns[0] < after[0] if descending else columns[0] > after[0]
    if len(columns) == 1:
        return past
    # The first term is what lets SQLite start at the position, instead of walking up to it.
    reached = columns[0] <= after[0] if descending else columns[0] >= after[0]
    tied = sa.and_(columns[0] == after[0], after_position(columns[1:], after[1:], descending=descending))
    return sa.and_(reached, sa.or_(past, tied))
