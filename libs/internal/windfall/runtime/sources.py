"""What a service can say of the things that it moved credit for, so that a user's history can name them."""

from typing import NamedTuple


class Source(NamedTuple):
    """As the service gave it to the credit service."""

    kind: str
    id: str


class SourceDetail(NamedTuple):
    """The account's owner sees all of it."""

    title: str = ""
    variant: str = ""  # tells apart the things that share a kind of source, for credit's `domain/wording.py`
    sender_id: str = ""


SourceDetails = dict[Source, SourceDetail]
"""A source that the service can't find is left out."""
