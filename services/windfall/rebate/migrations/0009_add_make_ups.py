from windfall.store.revisions import BOOL, BYTES, ID, INT, TEXT, Place, add_column, column, create

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    add_column("orders", Place.SPLIT, "made_up", BOOL, default="0")
    create(
        "make_ups",
        Place.SHARD,
        column("user_id", ID),
        column("origin", ID),
        column("request_id", ID),
        column("digest", INT),
        column("id", ID),
        column("behavior", ID),
        column("day", ID),
        column("occurred_at", INT),
        column("rebate_id", ID),
        column("campaign", ID),
        column("unit", ID),
        column("price", INT),
        column("span", ID),
        column("number", INT),
        column("allowed", INT),
        column("rule_ids", TEXT),
        column("created_at", INT),
        column("updated_at", INT),
        column("tried_at", INT, nullable=True),
        column("state", ID),
        column("failure", BYTES),
        key=("user_id", "origin", "request_id"),
        indexes=[("tried_at",), ("updated_at",)],
    )
    create(
        "day_claims",
        Place.SHARD,
        column("user_id", ID),
        column("behavior", ID),
        column("day", ID),
        column("origin", ID),
        column("request_id", ID),
        key=("user_id", "behavior", "day"),
    )
