from windfall.store.revisions import BYTES, ID, INT, Place, add_column, column, create

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    create(
        "stocks",
        Place.CATALOG,
        column("id", ID),
        column("campaign", ID),
        column("etag", ID),
        column("body", BYTES),
        key=("id",),
    )
    create(
        "reservations",
        Place.CATALOG,
        column("order_id", ID),
        column("sku_id", ID),
        column("state", ID),
        column("updated_at", INT),
        column("units", INT),
        key=("order_id",),
        indexes=[("updated_at",)],
    )
    add_column("stock", Place.CATALOG, "stock_id", ID, default="")
    add_column("outcomes", Place.CATALOG, "stock_id", ID, default="")
