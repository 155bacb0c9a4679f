from windfall.store.revisions import BOOL, ID, INT, TEXT, Place, column, create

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
        "freeze_requests",
        Place.SHARD,
        column("user_id", ID),
        column("origin", ID),
        column("operation", ID),
        column("request_id", ID),
        column("digest", INT),
        column("changes", INT),
        column("changed", BOOL),
        column("actor", ID),
        column("reason", TEXT),
        column("created_at", INT),
        column("tried_at", INT, nullable=True),
        key=("user_id", "origin", "operation", "request_id"),
        indexes=[("tried_at",), ("created_at",)],
    )
    create(
        "erasures",
        Place.SHARD,
        column("user_id", ID),
        column("origin", ID),
        column("request_id", ID),
        column("digest", INT),
        column("created_at", INT),
        column("tried_at", INT, nullable=True),
        column("services_left", ID),
        key=("user_id", "origin", "request_id"),
        indexes=[("tried_at",)],
    )
