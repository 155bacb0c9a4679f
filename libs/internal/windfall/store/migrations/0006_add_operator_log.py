from windfall.store.revisions import ID, INT, TEXT, Place, column, create

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    order = ("created_at", "number", "digest")
    create(
        "operator_log",
        Place.EVERYWHERE,
        column("number", INT),
        column("previous", INT),
        column("created_at", INT),
        column("actor", ID),
        column("action", ID),
        column("subject", TEXT),
        column("campaign", ID),
        column("user_id", ID),
        column("reason", TEXT),
        column("old_values", TEXT),
        column("new_values", TEXT),
        column("digest", INT),
        key=("number",),
        indexes=[order, ("user_id", *order), ("campaign", *order), ("actor", *order)],
    )
    create(
        "log_heads",
        Place.EVERYWHERE,
        column("name", ID),
        column("number", INT),
        column("digest", INT),
        key=("name",),
    )
