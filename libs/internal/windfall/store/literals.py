"""Formats rows as MySQL literals, a column at a time, which is much faster than PyMySQL's escaping.

Text and bytes are written in hex, and numbers with %d, so no value can inject SQL.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa


class LiteralFormat(NamedTuple):
    pattern: str
    encode: Callable[[Iterable[Any]], Iterable[Any]]


NUMBER = LiteralFormat("%d", iter)
_TEXT = LiteralFormat("_utf8mb4 x'%s'", lambda column: map(bytes.hex, map(str.encode, column)))
_BYTES = LiteralFormat("x'%s'", lambda column: map(bytes.hex, column))


def format_of(column: sa.Column[Any]) -> LiteralFormat:
    formats: dict[type, LiteralFormat] = {str: _TEXT, bytes: _BYTES}
    literal = formats.get(column.type.python_type, NUMBER)
    if not column.nullable:
        return literal
    return LiteralFormat(
        "%s",
        lambda values: ["NULL" if v is None else literal.pattern % (*literal.encode([v]),) for v in values],
    )


def format_rows(formats: Sequence[LiteralFormat], rows: Iterable[Sequence[Any]]) -> str:
    pattern = "(" + ",".join(literal.pattern for literal in formats) + ")"
    columns = [
        literal.encode(column) for literal, column in zip(formats, zip(*rows, strict=True), strict=True)
    ]
    return ",".join(map(pattern.__mod__, zip(*columns, strict=True)))
