from windfall.store.revisions import BYTES, ID, INT, TEXT, Place, column, create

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
        column("state", ID),
        column("failure", BYTES),
        key=("user_id", "order_id", "place"),
        indexes=[("tried_at",)],
    )
