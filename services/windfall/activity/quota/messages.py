"""A quota as a proto."""

from windfall.activity.domain.quota import DailySpec, Quota
from windfall.api.activity.v1 import activity_pb2 as pb


def quota_message(quota: Quota, daily: DailySpec) -> pb.Quota:
    left = quota.left(daily)
    return pb.Quota(
        total_left=left.total,
        day_left=left.available,
        month_left=left.month,
        free_left=left.free,
        today_only_left=left.today_only,
        lasting_left=left.lasting,
        total_granted=quota.granted,
        total_used=quota.used,
        day_cap=quota.day_cap,
        day_used=quota.day_used,
        month_cap=quota.month_cap,
        month_used=quota.month_used,
        day=quota.day,
        daily_limit=daily.limit,
    )
