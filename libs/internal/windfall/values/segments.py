"""Segments are groups of users, such as "vip". An audience is the segments that something is limited to."""

from collections.abc import Collection

from windfall.errors import NotInSegment

NO_SEGMENTS: frozenset[str] = frozenset()


def is_in(audience: Collection[str], segments: Collection[str]) -> bool:
    """An empty audience is everyone."""
    return not audience or any(each in segments for each in audience)


def require_segment(kind: str, id: str, audience: Collection[str], segments: Collection[str]) -> None:
    if not is_in(audience, segments):
        raise NotInSegment(kind=kind, id=id, segments=", ".join(audience))
