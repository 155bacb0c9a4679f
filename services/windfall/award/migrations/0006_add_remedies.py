from windfall.store.revisions import BOOL, ID, INT, TEXT, Place, add_column, column, create

revision = "0006"
down_revision = "0005"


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
        "voids",
        Place.SHARD,
        column("user_id", ID),
        column("draw_id", ID),
        column("campaign", ID),
        column("previous_state", ID),
        column("previous_update", INT),
        column("unit", ID),
        column("due", INT),
        column("created_at", INT),
        column("tried_at", INT, nullable=True),
        column("recovered", INT),
        key=("user_id", "draw_id"),
        indexes=[("tried_at",), ("created_at",), ("previous_state", "previous_update")],
    )
    create(
        "restocks",
        Place.SHARD,
        column("user_id", ID),
        column("draw_id", ID),
        column("created_at", INT),
        column("tried_at", INT, nullable=True),
        column("returned", BOOL),
        key=("user_id", "draw_id"),
        indexes=[("tried_at",), ("created_at",)],
    )
    create(
        "grants",
        Place.SHARD,
        column("user_id", ID),
        column("origin", ID),
        column("request_id", ID),
        column("digest", INT),
        column("draw_id", ID),
        column("campaign", ID),
        column("award_id", ID),
        column("title", TEXT),
        column("unit", ID),
        column("amount", INT),
        column("created_at", INT),
        key=("user_id", "origin", "request_id"),
        indexes=[("created_at",)],
    )
    add_column("wins", Place.SPLIT, "lost_tracking", TEXT, default=None)
