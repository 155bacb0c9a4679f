"""Query's tables: the SQL form of the index, the campaigns that have left it, and what is not shown."""

from windfall.query.domain.records import Record, Removal
from windfall.store import Schema
from windfall.store.archives import archive_table

schema = Schema("windfall.query")

archives = archive_table(schema)
removals = schema.catalog("removals", Removal, key=("user_id", "draw_id"), indexes=[("created_at",)])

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
        ("award_id", "packet_id", "created_at", "id"),  # one index serves both, as no record has both
        ("indexed_at", "created_at"),
        ("campaign", "created_at", "id"),
    ],
)
