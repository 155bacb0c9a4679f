from windfall.store.revisions import BOOL, ID, INT, TEXT, Place, column, create

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    create(
        "frozen_users",
        Place.SHARD,
        column("id", ID),
        column("changes", INT),
        column("updated_at", INT),
        key=("id",),
        indexes=[("updated_at",)],
    )
    create(
        "endings",
        Place.CATALOG,
        column("campaign", ID),
        column("actor", ID),
        column("reason", TEXT),
        column("refund_draws", BOOL),
        column("all_closed", BOOL),
        column("created_at", INT),
        column("tried_at", INT, nullable=True),
        key=("campaign",),
        indexes=[("tried_at",)],
    )
    create(
        "refunds",
        Place.SHARD,
        column("user_id", ID),
        column("order_id", ID),
        column("number", INT),
        column("activity_id", ID),
        column("campaign", ID),
        column("sku_id", ID),
        column("draws", INT),
        column("unit", ID),
        column("amount", INT),
        column("created_at", INT),
        column("tried_at", INT, nullable=True),
        column("extra_amounts", TEXT, nullable=True),
        column("limited", BOOL),
        key=("user_id", "order_id", "number"),
        indexes=[("tried_at",), ("created_at",), ("campaign",)],
    )
