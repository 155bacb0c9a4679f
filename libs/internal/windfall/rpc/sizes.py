"""How much work a request asks for, counted in operations. One grab or one draw is one operation.

A request is measured before it is validated, so every number is clamped, and no long list is walked.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from google.protobuf.descriptor import Descriptor

from windfall.values import MAX_BATCH

SHARES_PER_OPERATION = 100
ROWS_PER_OPERATION = 5


class Size(NamedTuple):
    operations: int = 1
    per_item: int = 1  # how many of them are in each item that the call puts in a write queue


_SMALLEST = Size()


def sizer(request_type: Descriptor) -> Callable[[Any], Size]:
    """The function that measures requests of this type."""
    if request_type.name in _SIZERS:
        return _SIZERS[request_type.name]
    if "page_size" in request_type.fields_by_name:
        return lambda request: Size(_clamp(min(request.page_size, MAX_BATCH) // ROWS_PER_OPERATION))
    if "requests" in request_type.fields_by_name:
        return lambda request: Size(_clamp(len(request.requests)))
    return lambda request: _SMALLEST


def _one_item(operations: int) -> Size:
    return _SMALLEST if operations <= 1 else Size(_clamp(operations), _clamp(operations))


def _batch_draw(request: Any) -> Size:
    counts = [max(each.count, 1) for each in request.requests[:MAX_BATCH]] or [1]
    draws = _clamp(sum(counts))
    return Size(draws, draws // len(counts))


def _clamp(operations: int) -> int:
    return max(1, min(operations, MAX_BATCH))


_SIZERS: dict[str, Callable[[Any], Size]] = {
    "DrawRequest": lambda request: _one_item(request.count),
    "BatchDrawRequest": _batch_draw,
    "SendRequest": lambda request: _one_item(
        request.count // SHARES_PER_OPERATION + len(request.recipient_ids) // ROWS_PER_OPERATION
    ),
    "ImportEntrantsRequest": lambda request: Size(_clamp(len(request.entrants) // ROWS_PER_OPERATION)),
    "BatchGetPacketsRequest": lambda request: Size(_clamp(len(request.packet_ids))),
}
