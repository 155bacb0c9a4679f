"""Idempotency keys. A key is stored on the row that its request writes, so the two commit together."""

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
    """Hash a request's parameters, after their defaults are filled in. Stored digests must still match in
    later releases, so pass a new parameter only when it is set."""
    hashed = hashlib.blake2b(json.dumps(parameters).encode(), digest_size=8)
    return int.from_bytes(hashed.digest(), signed=True)


def previous_result(view: View, table: Table[R], key: Key, request: IdempotencyKey) -> R | None:
    """If this request is a retry, the row that it wrote before. The table needs a `digest` column."""
    row = view.get(table, key)
    if row is not None and row[table.fields.index("digest")] != request.digest:
        raise RequestIdReused(request_id=request.id)
    return row
