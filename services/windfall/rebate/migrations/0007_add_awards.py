from windfall.store.revisions import BYTES, ID, Place, add_column, column, create

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    add_column("rewards", Place.SPLIT, "award_id", ID, default="")
    add_column("rewards", Place.SPLIT, "award", BYTES, default=None)
    create(
        "award_copies",
        Place.CATALOG,
        column("rebate_id", ID),
        column("award_id", ID),
        column("body", BYTES),
        key=("rebate_id", "award_id"),
    )
