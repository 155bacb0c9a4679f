from windfall.store.revisions import BOOL, BYTES, ID, INT, TEXT, Place, column, create

revision = "0001"
down_revision = None


def upgrade() -> None:
    create(
        "rebates",
        Place.CATALOG,
        column("id", ID),
        column("campaign", ID),
        column("etag", ID),
        column("body", BYTES),
        key=("id",),
    )
    create(
        "rosters",
        Place.CATALOG,
        column("behavior", ID),
        column("lines", TEXT),
        key=("behavior",),
    )
    create(
        "members",
        Place.SHARD,
        column("user_id", ID),
        column("orders", INT),
        column("updated_at", INT),
        key=("user_id",),
    )
    create(
        "orders",
        Place.SPLIT,
        column("user_id", ID),
        column("operation", ID),
        column("scope", ID),
        column("reference", ID),
        column("id", ID),
        column("number", INT),
        column("origin", ID),
        column("digest", INT),
        column("behavior", ID),
        column("amount", INT),
        column("occurred_at", INT),
        column("day", ID),
        column("streak_days", INT),
        column("rewards", INT),
        column("created_at", INT),
        key=("user_id", "operation", "scope", "reference"),
        unique=[("user_id", "number")],
    )
    create(
        "rewards",
        Place.SPLIT,
        column("user_id", ID),
        column("order_id", ID),
        column("place", INT),
        column("rebate_id", ID),
        column("campaign", ID),
        column("created_at", INT),
        column("tried_at", INT, nullable=True),
        column("sku_id", ID),
        column("unit", ID),
        column("amount", INT),
        column("needs", INT),
        column("rate", INT),
        column("per", INT),
        column("budgeted", BOOL),
        column("state", ID),
        column("failure", BYTES),
        column("reversed", INT),
        key=("user_id", "order_id", "place"),
        indexes=[("tried_at",)],
    )
    create(
        "usages",
        Place.SHARD,
        column("user_id", ID),
        column("rebate_id", ID),
        column("span", ID),
        column("unit", ID),
        column("used", INT),
        key=("user_id", "rebate_id", "span", "unit"),
    )
    create(
        "slices",
        Place.EVERYWHERE,
        column("owner", ID),
        column("unit", ID),
        column("revision", INT),
        column("received", INT),
        column("returned", INT),
        column("spent", INT),
        column("most", INT),
        key=("owner", "unit"),
    )
    create(
        "undone",
        Place.SHARD,
        column("user_id", ID),
        column("origin", ID),
        column("report_id", ID),
        column("amount", INT),
        column("whole", BOOL),
        key=("user_id", "origin", "report_id"),
    )
    create(
        "reversals",
        Place.SHARD,
        column("user_id", ID),
        column("origin", ID),
        column("request_id", ID),
        column("digest", INT),
        column("id", ID),
        column("order_id", ID),
        column("takebacks", INT),
        column("created_at", INT),
        key=("user_id", "origin", "request_id"),
    )
    create(
        "takebacks",
        Place.SHARD,
        column("user_id", ID),
        column("reversal_id", ID),
        column("place", INT),
        column("order_id", ID),
        column("reward_place", INT),
        column("campaign", ID),
        column("sku_id", ID),
        column("unit", ID),
        column("due", INT),
        column("created_at", INT),
        column("tried_at", INT, nullable=True),
        column("recovered", INT),
        column("shortfall", INT),
        key=("user_id", "reversal_id", "place"),
        indexes=[("tried_at",)],
    )
