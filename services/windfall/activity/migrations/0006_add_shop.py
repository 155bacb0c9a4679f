from windfall.store.revisions import BYTES, ID, INT, TEXT, Place, add_column, column, create

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    create(
        "items",
        Place.CATALOG,
        column("id", ID),
        column("campaign", ID),
        column("etag", ID),
        column("body", BYTES),
        key=("id",),
    )
    create(
        "item_awards",
        Place.CATALOG,
        column("item_id", ID),
        column("body", BYTES),
        key=("item_id",),
    )
    add_column("stock", Place.CATALOG, "pace", TEXT, default=None)
    add_column("reservations", Place.CATALOG, "units", INT, default="1")
    add_column("purchases", Place.SHARD, "day", ID, default="")
    add_column("purchases", Place.SHARD, "in_day", INT, default="0")
    add_column("purchases", Place.SHARD, "in_week", INT, default="0")
    add_column("purchases", Place.SHARD, "in_month", INT, default="0")
    add_column("sku_orders", Place.SPLIT, "quantity", INT, default="1")
    add_column("sku_orders", Place.SPLIT, "extra_prices", TEXT, default=None)
    add_column("sku_orders", Place.SPLIT, "extras_refunded", INT, default="0")
    add_column("sku_orders", Place.SPLIT, "award", BYTES, default=None)
