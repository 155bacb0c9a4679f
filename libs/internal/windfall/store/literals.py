"""Rows as MySQL literals, a column at a time. PyMySQL's escaping, value by value, cost more than the rules.

Text and bytes are written in hex, and numbers through %d, so no value can be anything but a value.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa


class Form(NamedTuple):
    pattern: str
    encode: Callable[[Iterable[Any]], Iterable[Any]]


NUMBER = Form("%d", iter)
_TEXT = Form("_utf8mb4 x'%s'", lambda column: map(bytes.hex, map(str.encode, column)))
_BYTES = Form("x'%s'", lambda column: map(bytes.hex, column))


def form_of(column: sa.Column[Any]) -> Form:
    forms: dict[type, Form] = {str: _TEXT, bytes: _BYTES}
    form = forms.get(column.type.python_type, NUMBER)
    if not column.nullable:
        return form
    return Form(
        "%s", lambda values: ["NULL" if v is None else form.pattern % (*form.encode([v]),) for v in values]
    )


def spell(forms: Sequence[Form], rows: Iterable[Sequence[Any]]) -> str:
    pattern = "(" + ",".join(form.pattern for form in forms) + ")"
    columns = [form.encode(column) for form, column in zip(forms, zip(*rows, strict=True), strict=True)]
    return ",".join(map(pattern.__mod__, zip(*columns, strict=True)))
