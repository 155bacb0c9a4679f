from windfall.store.revisions import BOOL, BYTES, ID, INT, TEXT, Place, column, create

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    create(
        "lotteries",
        Place.CATALOG,
        column("id", ID),
        column("campaign", ID),
        column("etag", ID),
        column("body", BYTES),
        key=("id",),
    )
    create(
        "lottery_runs",
        Place.CATALOG,
        column("lottery_id", ID),
        column("id", ID),
        column("seed", ID),
        column("alias_key", ID),
        column("tiers", TEXT, nullable=True),
        column("terms_fixed", BOOL),
        column("state", ID),
        column("closed_at", INT, nullable=True),
        column("entrants_digest", ID),
        column("entrant_count", INT),
        column("ticket_count", INT),
        column("public_value", TEXT),
        column("drawn_tiers", INT),
        column("replacements", INT),
        column("due_at", INT, nullable=True),
        column("created_at", INT),
        column("tried_at", INT, nullable=True),
        key=("lottery_id",),
        indexes=[("due_at",), ("tried_at",)],
    )
    create(
        "tier_awards",
        Place.CATALOG,
        column("lottery_id", ID),
        column("tier_id", ID),
        column("body", BYTES),
        key=("lottery_id", "tier_id"),
    )
    create(
        "lottery_winners",
        Place.CATALOG,
        column("lottery_id", ID),
        column("place", INT),
        column("tier_id", ID),
        column("user_id", ID),
        column("alias", ID),
        column("draw_id", ID),
        column("amount", INT),
        column("created_at", INT),
        column("replacement", INT),
        key=("lottery_id", "place"),
        indexes=[("user_id", "lottery_id"), ("created_at",)],
    )
    create(
        "replacements",
        Place.CATALOG,
        column("lottery_id", ID),
        column("number", INT),
        column("tier_id", ID),
        column("user_id", ID),
        column("draw_id", ID),
        column("reason", TEXT),
        column("created_at", INT),
        column("tried_at", INT, nullable=True),
        key=("lottery_id", "number"),
        indexes=[("tried_at",)],
    )
    create(
        "entry_fences",
        Place.EVERYWHERE,
        column("lottery_id", ID),
        column("is_closed", BOOL),
        key=("lottery_id",),
    )
    create(
        "entrants",
        Place.SHARD,
        column("lottery_id", ID),
        column("user_id", ID),
        column("alias", ID),
        column("entered", INT),
        column("imported", INT),
        column("unpaid", INT),
        column("updated_at", INT),
        key=("lottery_id", "user_id"),
        indexes=[("lottery_id", "alias"), ("user_id", "lottery_id"), ("updated_at",)],
    )
