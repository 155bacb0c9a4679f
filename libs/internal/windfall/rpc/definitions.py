"""What the RPCs that put and list a campaign's definitions have in common."""

from collections.abc import Callable
from typing import Any, TypeVar

import sqlalchemy as sa
from google.protobuf.message import Message

from windfall.fields import Fields
from windfall.rpc.call import Call
from windfall.rpc.paging import Page
from windfall.store import Operator, Store
from windfall.store.catalog import DEFINITIONS_PER_READ, Catalog, Definition, PutDefinitionCommand

M = TypeVar("M", bound=Message)


def parse_put(call: Call, fields: Fields, message: M) -> PutDefinitionCommand[M]:
    etag, validate_only = fields.optional_id("etag"), fields.message.validate_only
    return PutDefinitionCommand(message, etag, validate_only, call.operator(fields))


def parse_operator(fields: Fields) -> Operator:
    """The operator for whom another service is calling."""
    operator = Fields(fields.message.operator, "operator.")
    return Operator(operator.optional_id("actor"), operator.text("reason"))


async def page_of_definitions(
    store: Store,
    catalog: Catalog[M],
    request: Any,
    *where: sa.ColumnElement[bool],
    keep: Callable[[Definition], bool] = lambda row: True,
    more_bytes: int = 0,
) -> tuple[list[M], str]:
    """Returns a page of the definitions of the request's `campaign`, or of all, and the next token.
    `more_bytes` is the most that the response adds to each."""
    campaign = Fields(request).optional_id("campaign")
    rows, token = await Page(request).fetch(
        store.catalog,
        catalog.table,
        *([catalog.table.c.campaign == campaign] if campaign else []),
        *where,
        order=["id"],
        keep=keep,
        bytes_of=lambda row: len(row.body) + more_bytes,
        rows_per_read=DEFINITIONS_PER_READ,
    )
    return [catalog.read(row).message for row in rows], token
