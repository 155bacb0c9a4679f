from windfall.store.revisions import ID, INT, Place, add_column, column, create

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    add_column("records", Place.SPLIT, "cost", INT, default="0")
    add_column("records", Place.SPLIT, "cost_unit", ID, default="")
    create(
        "removals",
        Place.CATALOG,
        column("user_id", ID),
        column("draw_id", ID),
        column("until", INT),
        column("created_at", INT),
        key=("user_id", "draw_id"),
        indexes=[("created_at",)],
    )
