from windfall.store.revisions import BOOL, Place, add_column

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    add_column("voids", Place.SHARD, "collect_shortfall", BOOL, default="0")
