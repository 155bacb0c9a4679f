from windfall.store.revisions import ID, Place, add_column

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    add_column("draw_orders", Place.SPLIT, "segment", ID, default="")
    add_column("sku_orders", Place.SPLIT, "stock_id", ID, default="")
    add_column("refunds", Place.SHARD, "stock_id", ID, default="")
