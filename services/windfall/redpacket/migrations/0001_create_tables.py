from windfall.store.revisions import BYTES, ID, INT, TEXT, Place, column, create

revision = "0001"
down_revision = None


def upgrade() -> None:
    create(
        "rains",
        Place.CATALOG,
        column("id", ID),
        column("campaign", ID),
        column("etag", ID),
        column("body", BYTES),
        key=("id",),
    )
    create(
        "fundings",
        Place.CATALOG,
        column("rain_id", ID),
        column("id", ID),
        column("parts", INT),
        column("opens_at", INT),
        column("expires_at", INT),
        column("created_at", INT),
        column("tried_at", INT, nullable=True),
        column("stage", ID),
        column("refused_balance", INT),
        key=("rain_id",),
        indexes=[("tried_at",)],
    )
    create(
        "receipts",
        Place.SPLIT,
        column("sender_id", ID),
        column("request_id", ID),
        column("origin", ID),
        column("digest", INT),
        column("packet_id", ID),
        key=("sender_id", "request_id", "origin"),
    )
    create(
        "packets",
        Place.SPLIT,
        column("id", ID),
        column("sender_id", ID),
        column("funder_id", ID),
        column("unit", ID),
        column("total", INT),
        column("shares", INT),
        column("split", ID),
        column("least", INT),
        column("most", INT),
        column("greeting", TEXT),
        column("campaign", ID),
        column("ttl_micros", INT),
        column("scope_id", ID),
        column("recipients", INT),
        column("rain_id", ID),
        column("created_at", INT),
        column("tried_at", INT, nullable=True),
        column("state", ID),
        column("refused_balance", INT),
        column("opened_at", INT),
        column("expires_at", INT),
        column("closed_at", INT, nullable=True),
        column("free", BYTES),
        column("grabbed_count", INT),
        column("grabbed_amount", INT),
        column("returned_amount", INT),
        column("luckiest_user_id", ID),
        column("luckiest_amount", INT),
        column("luckiest_position", INT),
        column("luckiest_at", INT),
        key=("id",),
        indexes=[("tried_at",), ("state", "expires_at")],
    )
    create(
        "recipients",
        Place.SPLIT,
        column("packet_id", ID),
        column("user_id", ID),
        key=("packet_id", "user_id"),
    )
    create(
        "share_pages",
        Place.SPLIT,
        column("packet_id", ID),
        column("number", INT),
        column("amounts", BYTES),
        key=("packet_id", "number"),
    )
    create(
        "grabs",
        Place.SPLIT,
        column("packet_id", ID),
        column("user_id", ID),
        column("share", INT),
        column("amount", INT),
        column("position", INT),
        column("grabbed_at", INT),
        key=("packet_id", "user_id"),
        unique=[("packet_id", "share"), ("packet_id", "position")],
    )
