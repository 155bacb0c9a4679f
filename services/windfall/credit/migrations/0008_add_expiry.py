from windfall.store.revisions import BYTES, ID, INT, TEXT, Place, add_column, column, create

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    create(
        "units",
        Place.CATALOG,
        column("id", ID),
        column("campaign", ID),
        column("etag", ID),
        column("body", BYTES),
        key=("id",),
    )
    create(
        "unit_rules",
        Place.CATALOG,
        column("unit", ID),
        column("expiry", BYTES),
        column("grace", INT),
        column("remind_before", INT),
        key=("unit",),
    )
    create(
        "lots",
        Place.SHARD,
        column("user_id", ID),
        column("unit", ID),
        column("expires_at", INT),
        column("first_expiry", INT),
        column("campaign", ID),
        column("kind", ID),
        column("amount", INT),
        column("due_at", INT),
        key=("user_id", "unit", "expires_at", "first_expiry", "campaign", "kind"),
        indexes=[("due_at",)],
    )
    create(
        "expired_lots",
        Place.SHARD,
        column("user_id", ID),
        column("unit", ID),
        column("first_expiry", INT),
        column("campaign", ID),
        column("kind", ID),
        column("amount", INT),
        key=("user_id", "unit", "first_expiry", "campaign", "kind"),
    )
    create(
        "waivers",
        Place.SHARD,
        column("user_id", ID),
        column("origin", ID),
        column("request_id", ID),
        column("unit", ID),
        column("first_expiry", INT),
        column("campaign", ID),
        column("kind", ID),
        column("amount", INT),
        column("created_at", INT),
        key=("user_id", "origin", "request_id"),
        indexes=[("created_at",)],
    )
    add_column("accounts", Place.SHARD, "expiring", INT, default="0")
    add_column("accounts", Place.SHARD, "lots", INT, default="0")
    add_column("accounts", Place.SHARD, "next_expiry", INT, default="0")
    add_column("shortfalls", Place.SHARD, "waived", INT, default="0")
    add_column("entries", Place.SPLIT, "portions", TEXT, default=None)
