"""The GetTotals and RankUsers RPCs."""

from zoneinfo import ZoneInfo

from windfall.api.query.v1 import query_pb2 as pb
from windfall.query.domain.records import Ranking
from windfall.query.domain.totals import Interval
from windfall.query.index import index_of
from windfall.query.search.messages import parse_period
from windfall.query.totals.count import count_by_interval, count_totals
from windfall.query.totals.messages import totals_message
from windfall.rpc import Call, Fields
from windfall.runtime import App
from windfall.runtime.units import read_unit
from windfall.values import MAX_BATCH

_INTERVALS: dict[int, Interval | None] = {
    pb.INTERVAL_UNSPECIFIED: None,
    pb.INTERVAL_HOUR: "hour",
    pb.INTERVAL_DAY: "day",
}
_RANKINGS: dict[int, Ranking] = {
    pb.RANKING_UNSPECIFIED: "wins",
    pb.RANKING_WINS: "wins",
    pb.RANKING_VALUE: "value",
}
DEFAULT_RANKED_USERS = 20


async def get_totals(app: App, call: Call, request: pb.GetTotalsRequest) -> pb.GetTotalsResponse:
    fields = Fields(request)
    record_filter = parse_period(fields)._replace(activity_id=fields.id("activity_id"))
    zone = ZoneInfo(fields.zone("timezone", app.settings.timezone.key))
    if (interval := fields.choice("interval", _INTERVALS)) is None:
        return pb.GetTotalsResponse(totals=totals_message(await count_totals(index_of(app), record_filter)))
    whole, parts = await count_by_interval(index_of(app), record_filter, interval, zone)
    return pb.GetTotalsResponse(
        totals=totals_message(whole),
        intervals=[totals_message(part, begins) for begins, part in parts.items()],
    )


async def rank_users(app: App, call: Call, request: pb.RankUsersRequest) -> pb.RankUsersResponse:
    fields = Fields(request)
    record_filter = parse_period(fields)._replace(activity_id=fields.id("activity_id"))
    ranking, unit = fields.choice("ranking", _RANKINGS), await read_unit(app, fields)
    limit = fields.number("limit", 1, MAX_BATCH, default=DEFAULT_RANKED_USERS)
    top = await index_of(app).rank_users(record_filter, ranking, unit, limit)
    users = [
        pb.RankedUser(
            user_id=each.user_id, draws=each.draws, wins=each.wins, voided=each.voided, value=str(each.value)
        )
        for each in top
    ]
    return pb.RankUsersResponse(users=users, unit=unit)
