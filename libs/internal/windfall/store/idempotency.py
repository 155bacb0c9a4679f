"""A request is stored on the row that is its effect, so the two commit together and last as long."""

import hashlib
import json
from typing import NamedTuple

from windfall.errors import RequestIdReused
from windfall.store.table import Key, R, Table
from windfall.store.view import View


class IdempotencyKey(NamedTuple):
    origin: str
    id: str
    digest: int


def digest(*parameters: object) -> int:
    """Of the parameters after defaults are filled in. Stored digests shielded releases: to add a parameter,
    pass it only when it is set."""
    hashed = hashlib.blake2b(json.dumps(parameters).encode(), digest_size=8)
    return int.from_bytes(hashed.digest(), signed=True)


def previous_result(view: View, table: Table[R], key: Key, request: IdempotencyKey) -> R | None:
    """The row that an earlier copy of this request left, in a table with a `digest` column."""
    row = view.get(table, key)
    if row is not None and row[table.fields.index("digest")] != request.digest:
        raise RequestIdReused(request_id=request.id)
    return row
