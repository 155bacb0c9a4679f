from windfall.store.revisions import ID, INT, Place, column, create

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    create(
        "stock_returns",
        Place.CATALOG,
        column("draw_id", ID),
        column("strategy_id", ID),
        column("award_id", ID),
        column("created_at", INT),
        key=("draw_id",),
        indexes=[("created_at",)],
    )
