from windfall.store.revisions import BOOL, BYTES, ID, INT, TEXT, Place, column, create

revision = "0001"
down_revision = None


def upgrade() -> None:
    create(
        "strategies",
        Place.CATALOG,
        column("id", ID),
        column("campaign", ID),
        column("etag", ID),
        column("body", BYTES),
        key=("id",),
    )
    create(
        "heads",
        Place.CATALOG,
        column("strategy_id", ID),
        column("version", INT),
        key=("strategy_id",),
    )
    create(
        "versions",
        Place.CATALOG,
        column("strategy_id", ID),
        column("version", INT),
        column("plan", TEXT),
        column("digest", ID),
        column("seed", BYTES),
        column("created_at", INT),
        column("retired_at", INT, nullable=True),
        key=("strategy_id", "version"),
    )
    create(
        "reveals",
        Place.CATALOG,
        column("strategy_id", ID),
        column("version", INT),
        column("created_at", INT),
        key=("strategy_id", "version"),
    )
    create(
        "award_copies",
        Place.CATALOG,
        column("strategy_id", ID),
        column("version", INT),
        column("award_id", ID),
        column("body", BYTES),
        key=("strategy_id", "version", "award_id"),
    )
    create(
        "stock",
        Place.CATALOG,
        column("strategy_id", ID),
        column("award_id", ID),
        column("total", INT, nullable=True),
        column("taken", INT),
        column("release", TEXT),
        key=("strategy_id", "award_id"),
    )
    create(
        "outcomes",
        Place.CATALOG,
        column("draw_id", ID),
        column("strategy_id", ID),
        column("version", INT),
        column("activity_id", ID),
        column("user_id", ID),
        column("draw_number", INT),
        column("earlier_today", INT),
        column("prize_id", ID),
        column("award_id", ID),
        column("amount", INT),
        column("picker", ID),
        column("candidate_id", ID),
        column("failed_rules", TEXT),
        column("stock_taken", BOOL),
        column("sold_out", TEXT),
        column("over_budget", TEXT),
        column("charged_campaign", ID),
        column("charged_unit", ID),
        column("created_at", INT),
        key=("draw_id",),
    )
    create(
        "slices",
        Place.EVERYWHERE,
        column("owner", ID),
        column("unit", ID),
        column("revision", INT),
        column("received", INT),
        column("returned", INT),
        column("spent", INT),
        column("most", INT),
        key=("owner", "unit"),
    )
    create(
        "blacklist",
        Place.CATALOG,
        column("strategy_id", ID),
        column("user_id", ID),
        column("created_at", INT),
        key=("strategy_id", "user_id"),
    )
