from windfall.store.revisions import ID, INT, TEXT, Place, column, create

revision = "0001"
down_revision = None


def upgrade() -> None:
    create(
        "pools",
        Place.CATALOG,
        column("owner", ID),
        column("unit", ID),
        column("total", INT),
        column("revision", INT),
        column("peak", INT),
        key=("owner", "unit"),
    )
    create(
        "pool_accounts",
        Place.CATALOG,
        column("owner", ID),
        column("unit", ID),
        column("holder", ID),
        column("handed", INT),
        column("returned", INT),
        column("spent", INT),
        key=("owner", "unit", "holder"),
    )
    create(
        "accounts",
        Place.SHARD,
        column("user_id", ID),
        column("unit", ID),
        column("balance", INT),
        column("lifetime_total", INT),
        column("entries", INT),
        column("updated_at", INT),
        key=("user_id", "unit"),
    )
    create(
        "spenders",
        Place.SHARD,
        column("user_id", ID),
        key=("user_id",),
    )
    create(
        "entries",
        Place.SPLIT,
        column("user_id", ID),
        column("origin", ID),
        column("operation", ID),
        column("request_id", ID),
        column("digest", INT),
        column("id", ID),
        column("unit", ID),
        column("amount", INT),
        column("balance", INT),
        column("number", INT),
        column("created_at", INT),
        column("source_kind", ID),
        column("source_id", ID),
        column("campaign", ID),
        column("reason", TEXT),
        key=("user_id", "origin", "operation", "request_id"),
        indexes=[("user_id", "created_at", "unit", "number")],
    )
    create(
        "verdicts",
        Place.SHARD,
        column("user_id", ID),
        column("origin", ID),
        column("operation", ID),
        column("request_id", ID),
        column("digest", INT),
        column("verdict", ID),
        column("balance", INT),
        column("created_at", INT),
        key=("user_id", "origin", "operation", "request_id"),
    )
