from windfall.store.revisions import INT, TEXT, Place, add_column

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    add_column("packets", Place.SPLIT, "expiring", TEXT, default=None)
    add_column("packets", Place.SPLIT, "funding_offset", INT, default="0")
