from windfall.store.revisions import BYTES, ID, INT, TEXT, Place, column, create

revision = "0001"
down_revision = None


def upgrade() -> None:
    create(
        "awards",
        Place.CATALOG,
        column("id", ID),
        column("campaign", ID),
        column("etag", ID),
        column("body", BYTES),
        key=("id",),
    )
    create(
        "codes",
        Place.CATALOG,
        column("award_id", ID),
        column("code", ID),
        column("position", INT),
        column("draw_id", ID),
        key=("award_id", "code"),
        unique=[("award_id", "position")],
        indexes=[("award_id", "draw_id", "position")],
    )
    create(
        "allotments",
        Place.CATALOG,
        column("draw_id", ID),
        column("award_id", ID),
        column("code", ID),
        key=("draw_id",),
    )
    create(
        "wins",
        Place.SPLIT,
        column("user_id", ID),
        column("draw_id", ID),
        column("activity_id", ID),
        column("campaign", ID),
        column("draw_number", INT),
        column("prize_id", ID),
        column("award_id", ID),
        column("kind", ID),
        column("title", TEXT),
        column("terms", BYTES),
        column("unit", ID),
        column("amount", INT),
        column("drawn_at", INT),
        column("cost", INT),
        column("cost_unit", ID),
        column("claim_within", INT),
        column("state", ID),
        column("due_at", INT, nullable=True),
        column("attempts", INT),
        column("unanswered", INT),
        column("last_error", TEXT),
        column("code", ID),
        column("address", BYTES),
        column("tracking", TEXT),
        column("created_at", INT),
        column("updated_at", INT),
        key=("user_id", "draw_id"),
        indexes=[
            ("user_id", "drawn_at", "draw_number", "draw_id"),
            ("due_at",),
            ("state", "award_id", "updated_at"),
        ],
    )
    create(
        "actions",
        Place.SHARD,
        column("user_id", ID),
        column("origin", ID),
        column("verb", ID),
        column("request_id", ID),
        column("digest", INT),
        column("draw_id", ID),
        column("created_at", INT),
        key=("user_id", "origin", "verb", "request_id"),
    )
