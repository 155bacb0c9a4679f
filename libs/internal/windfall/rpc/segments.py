"""Reading which segments a user is in, and which a definition is limited to."""

from windfall.fields import Fields
from windfall.rpc.call import Call

MAX_SEGMENTS = 20


def user_segments(call: Call, fields: Fields) -> frozenset[str]:
    """What a trusted caller says, or else the user's own token. A user may not set the field."""
    if not fields.message.segments:
        return call.segments
    return frozenset(fields.ids("segments", max_items=MAX_SEGMENTS))


def read_audience(fields: Fields) -> list[str]:
    """Checks a definition's segments, and sorts them so that equal definitions are equal messages."""
    audience = fields.message.segments[:] = sorted(set(fields.ids("segments", max_items=MAX_SEGMENTS)))
    return audience
