"""Query's one table, which holds the SQL form of the index."""

from windfall.query.domain.records import Record
from windfall.store import Schema

schema = Schema("windfall.query")

# Sharded by user, so that each part's count of distinct players can be summed. Empty with OpenSearch.
records = schema.split(
    "records",
    Record,
    key=("user_id", "id"),
    text=("title",),
    indexes=[
        ("created_at", "id"),
        ("activity_id", "created_at", "id"),
        ("user_id", "created_at", "id"),
    ],
)
