from windfall.store.revisions import INT, Place, add_column

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    add_column("voids", Place.SHARD, "expired", INT, default="0")
