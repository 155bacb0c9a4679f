from windfall.store.revisions import INT, Place, add_column

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    add_column("verdicts", Place.SHARD, "refundable", INT, default="0")
    add_column("verdicts", Place.SHARD, "refunds", INT, default="1")
