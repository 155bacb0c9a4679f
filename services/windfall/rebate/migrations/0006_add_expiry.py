from windfall.store.revisions import INT, Place, add_column

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    add_column("rewards", Place.SPLIT, "expires_at", INT, default="0")
