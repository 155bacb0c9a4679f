from windfall.store.revisions import BYTES, ID, INT, TEXT, Place, column, create

revision = "0001"
down_revision = None


def upgrade() -> None:
    create(
        "layout",
        Place.EVERYWHERE,
        column("position", ID),
        column("databases", INT),
        column("tables", INT),
        column("growing_to", INT),
        key=("position",),
    )
    create(
        "outbox",
        Place.EVERYWHERE,
        column("id", ID),
        column("created_at", INT),
        column("due_at", INT),
        column("parcel", BYTES),
        key=("id",),
        indexes=[("due_at",)],
    )
    create(
        "dead_letters",
        Place.CATALOG,
        column("id", ID),
        column("envelope", BYTES),
        column("error", TEXT),
        column("created_at", INT),
        column("state", ID),
        column("actor", ID),
        column("reason", TEXT),
        column("resolved_at", INT, nullable=True),
        key=("id",),
        indexes=[("state", "created_at")],
    )
    create(
        "memos",
        Place.CATALOG,
        column("name", ID),
        column("text", TEXT),
        key=("name",),
    )
