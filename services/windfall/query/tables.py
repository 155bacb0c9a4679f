from windfall.query.domain.records import Record
from windfall.store import Schema

schema = Schema("windfall.query")

# Sharded by user, so that the parts' counts of players add up. Empty if the index is in OpenSearch.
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
