from windfall.store.revisions import ID, INT, Place, column, create

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    create(
        "frozen_users",
        Place.EVERYWHERE,
        column("id", ID),
        column("changes", INT),
        column("updated_at", INT),
        key=("id",),
        indexes=[("updated_at",)],
    )
