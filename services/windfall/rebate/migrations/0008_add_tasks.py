from windfall.store.revisions import BOOL, ID, INT, Place, add_column, column, create

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    add_column("orders", Place.SPLIT, "steps", INT, default="0")
    add_column("rewards", Place.SPLIT, "for_task", BOOL, default="0")
    create(
        "task_progress",
        Place.SPLIT,
        column("user_id", ID),
        column("rebate_id", ID),
        column("span", ID),
        column("times", INT),
        column("total", INT),
        column("updated_at", INT),
        column("goal_times", INT),
        column("goal_total", INT),
        column("order_id", ID),
        column("day", ID),
        column("first_place", INT),
        column("rewards", INT),
        key=("user_id", "rebate_id", "span"),
        indexes=[("updated_at",)],
    )
    create(
        "task_steps",
        Place.SPLIT,
        column("user_id", ID),
        column("order_id", ID),
        column("place", INT),
        column("rebate_id", ID),
        column("span", ID),
        column("needs", INT),
        column("times", INT),
        column("total", INT),
        column("updated_at", INT),
        key=("user_id", "order_id", "place"),
        indexes=[("updated_at",)],
    )
