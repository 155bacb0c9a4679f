from windfall.store.revisions import BOOL, BYTES, ID, INT, Place, column, create

revision = "0001"
down_revision = None


def upgrade() -> None:
    create(
        "activities",
        Place.CATALOG,
        column("id", ID),
        column("campaign", ID),
        column("etag", ID),
        column("body", BYTES),
        key=("id",),
    )
    create(
        "stock",
        Place.CATALOG,
        column("sku_id", ID),
        column("activity_id", ID),
        column("total", INT, nullable=True),
        column("taken", INT),
        key=("sku_id",),
    )
    create(
        "reservations",
        Place.CATALOG,
        column("order_id", ID),
        column("sku_id", ID),
        column("state", ID),
        key=("order_id",),
    )
    create(
        "quotas",
        Place.SHARD,
        column("user_id", ID),
        column("activity_id", ID),
        column("granted", INT),
        column("used", INT),
        column("day_cap", INT),
        column("month_cap", INT),
        column("day", ID),
        column("day_used", INT),
        column("month_used", INT),
        column("settled_through", INT),
        column("rule_state", BYTES),
        key=("user_id", "activity_id"),
    )
    create(
        "draw_orders",
        Place.SPLIT,
        column("user_id", ID),
        column("origin", ID),
        column("request_id", ID),
        column("digest", INT),
        column("id", ID),
        column("activity_id", ID),
        column("campaign", ID),
        column("strategy_id", ID),
        column("version", INT),
        column("first_number", INT),
        column("draws", INT),
        column("day", ID),
        column("earlier_today", INT),
        column("created_at", INT),
        column("tried_at", INT, nullable=True),
        column("state", ID),
        column("results", BYTES),
        key=("user_id", "origin", "request_id"),
        indexes=[("id",), ("user_id", "activity_id", "first_number"), ("tried_at",)],
    )
    create(
        "sku_orders",
        Place.SPLIT,
        column("user_id", ID),
        column("origin", ID),
        column("operation", ID),
        column("request_id", ID),
        column("digest", INT),
        column("id", ID),
        column("sku_id", ID),
        column("activity_id", ID),
        column("campaign", ID),
        column("draws", INT),
        column("per_day", INT),
        column("per_month", INT),
        column("price", INT),
        column("unit", ID),
        column("limited", BOOL),
        column("day", ID),
        column("created_at", INT),
        column("tried_at", INT, nullable=True),
        column("state", ID),
        column("answer", BYTES),
        column("refunded", INT),
        key=("user_id", "origin", "operation", "request_id"),
        indexes=[("tried_at",)],
    )
