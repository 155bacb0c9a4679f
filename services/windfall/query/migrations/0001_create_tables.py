from windfall.store.revisions import BOOL, ID, INT, TEXT, Place, column, create

revision = "0001"
down_revision = None


def upgrade() -> None:
    create(
        "records",
        Place.SPLIT,
        column("user_id", ID),
        column("id", ID),
        column("kind", ID),
        column("created_at", INT),
        column("campaign", ID),
        column("activity_id", ID),
        column("prize_id", ID),
        column("award_id", ID),
        column("title", TEXT),
        column("is_win", BOOL),
        column("sku_id", ID),
        column("packet_id", ID),
        column("sender_id", ID),
        column("unit", ID),
        column("amount", INT),
        column("quantity", INT),
        column("indexed_at", INT),
        key=("user_id", "id"),
        indexes=[
            ("created_at", "id"),
            ("activity_id", "created_at", "id"),
            ("user_id", "created_at", "id"),
        ],
    )
