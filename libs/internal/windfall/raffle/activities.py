"""Which strategies an activity draws under."""

from windfall.api.activity.v1.activity_pb2 import Activity


def strategy_ids(activity: Activity) -> list[str]:
    """Its own, and then those of its segments."""
    return list(dict.fromkeys((activity.strategy_id, *(each.strategy_id for each in activity.segment_odds))))
