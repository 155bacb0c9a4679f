"""Hypothesis strategies for changes to a request, made from its descriptor."""

from functools import cache
from typing import Any, NamedTuple

from hypothesis import strategies as st

from tests.contract.shapes import dotted, holder, is_map, paths, resize

TEXTS = [
    *("", " ", "\0", "a\0b", "a\n", "\x7f", "\x85", "\u2028", "\ufeff", "\uffff", "\ue000", "\U0010ffff"),
    *(
        "红包",
        "🧧" * 128,
        "x" * 128,
        "x" * 129,
        "İß",
        "e\u0301",
        "٣",
        "²",
        "'\"\\",
        "%s%",
        "{0}",
        ":a",
        "/",
        "..",
    ),
    *("0", "-1", "1/0", "1e999", "nan", "100%", "rest", "9" * 40, "0000-00-00", "9999-12-31", "0001-01-01"),
    *(
        "points",
        "CNY",
        "Pacific/Kiritimati",
        "Asia",
        "activity",
        "query",
        "http://[",
        "http://a.invalid:99999",
    ),
]
# The limits in the protos' comments, the ends of Timestamp's range, and the ends of the types'.
NUMBERS = [
    *(0, 1, -1, 2, 100, 1000, 10**6, 10**9 - 1, 10**9, 10**15, 10**15 + 1, 10**18),
    *(253_370_764_799, 253_402_300_799, -62_135_596_800, 315_576_000_001),
    *(2**31 - 1, -(2**31), 2**63 - 1, -(2**63)),
]
BYTES = [b"", b"\0", b"\xff", b"{}", b"[]", b"null", b"[" * 5000]


class Edit(NamedTuple):
    path: tuple
    verb: str
    value: Any = None

    def __repr__(self):
        return f"{self.verb} {dotted(self.path)} {self.value!r}"

    def apply(self, request):
        message, field = holder(request, self.path), self.path[-1]
        now = getattr(message, field.name)
        if self.verb == "clear":
            message.ClearField(field.name)
        elif self.verb == "resize":
            resize(message, field, self.value)
        elif self.verb == "extend":
            setattr(message, field.name, now + self.value)
        elif is_map(field):
            now[self.value] = self.value
        elif field.is_repeated:
            now.append(self.value)
        elif field.message_type:
            now.SetInParent()
        else:
            setattr(message, field.name, self.value)


def _values(field):
    if field.type == field.TYPE_STRING or is_map(field):
        return st.sampled_from(TEXTS) | st.text(max_size=8)
    if field.enum_type:
        return st.sampled_from([*field.enum_type.values_by_number, -1, 99, 2**31 - 1])
    if bits := {field.TYPE_INT32: 31, field.TYPE_INT64: 63}.get(field.type):
        edges = [number for number in NUMBERS if -(2**bits) <= number < 2**bits]
        return st.sampled_from(edges) | st.integers(-(2**bits), 2**bits - 1)
    return {
        field.TYPE_BOOL: st.booleans(),
        field.TYPE_BYTES: st.sampled_from(BYTES) | st.binary(),
        field.TYPE_MESSAGE: st.none(),
    }[field.type]


@cache
def _edits_of(path):
    field = path[-1]
    verbs = {"set": _values(field), "clear": st.none()}
    if field.is_repeated:
        verbs["resize"] = st.sampled_from([1, 2, 11])
        if field.message_type and not is_map(field):
            del verbs["set"]
    elif field.type == field.TYPE_STRING:
        verbs["extend"] = verbs["set"]
    return st.one_of(
        values.map(lambda value, verb=verb: Edit(path, verb, value)) for verb, values in verbs.items()
    )


def edits(message, most):
    if not message.fields:
        return st.just([])
    return st.lists(st.sampled_from(list(paths(message))).flatmap(_edits_of), min_size=1, max_size=most)
