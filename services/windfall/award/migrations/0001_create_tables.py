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
        column("state", ID),
        column("created_at", INT),
        column("updated_at", INT),
        key=("user_id", "draw_id"),
        indexes=[("user_id", "drawn_at", "draw_number", "draw_id")],
    )
