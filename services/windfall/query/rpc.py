from zoneinfo import ZoneInfo

from windfall.api.query.v1 import query_pb2 as pb
from windfall.query.count import count, count_by
from windfall.query.domain.records import Kind, Selection
from windfall.query.domain.totals import Interval
from windfall.query.feed import Feeds, Frame
from windfall.query.index import index_of
from windfall.query.messages import KINDS, record_message, totals_message
from windfall.rpc import Call, Fields, Page, Send
from windfall.runtime import App
from windfall.values import MAX_INT64

_KINDS = {number: kind for kind, number in KINDS.items()}
_DIRECTIONS = {
    pb.DIRECTION_UNSPECIFIED: (Kind.SEND, Kind.GRAB),
    pb.DIRECTION_SENT: (Kind.SEND,),
    pb.DIRECTION_RECEIVED: (Kind.GRAB,),
}
_INTERVALS: dict[int, Interval | None] = {
    pb.INTERVAL_UNSPECIFIED: None,
    pb.INTERVAL_HOUR: "hour",
    pb.INTERVAL_DAY: "day",
}


async def search_records(app: App, call: Call, request: pb.SearchRecordsRequest) -> pb.SearchRecordsResponse:
    given = Fields(request)
    if len(request.kinds) > len(_KINDS):
        raise given.invalid("kinds", f"must have at most {len(_KINDS)} items")
    if unknown := set(request.kinds) - _KINDS.keys():
        raise given.invalid("kinds", f"has no value {min(unknown)}")
    wanted = _period(given)._replace(
        kinds=tuple(_KINDS[number] for number in set(request.kinds)),
        activity_id=given.optional_id("activity_id"),
        user_id=given.optional_id("user_id"),
        award_id=given.optional_id("award_id"),
        campaign=given.optional_id("campaign"),
        packet_id=given.optional_id("packet_id"),
    )
    records, token = await _page_of(app, wanted, Page(request))
    return pb.SearchRecordsResponse(records=records, next_page_token=token)


async def list_user_packets(
    app: App, call: Call, request: pb.ListUserPacketsRequest
) -> pb.ListUserPacketsResponse:
    given = Fields(request)
    wanted = Selection(given.choice("direction", _DIRECTIONS), user_id=given.id("user_id"))
    records, token = await _page_of(app, wanted, Page(request))
    return pb.ListUserPacketsResponse(records=records, next_page_token=token)


async def get_totals(app: App, call: Call, request: pb.GetTotalsRequest) -> pb.GetTotalsResponse:
    given = Fields(request)
    wanted = _period(given)._replace(activity_id=given.id("activity_id"))
    zone = ZoneInfo(given.zone("timezone", app.settings.timezone.key))
    if (interval := given.choice("interval", _INTERVALS)) is None:
        return pb.GetTotalsResponse(totals=totals_message(await count(index_of(app), wanted)))
    whole, parts = await count_by(index_of(app), wanted, interval, zone)
    return pb.GetTotalsResponse(
        totals=totals_message(whole),
        intervals=[totals_message(part, begins) for begins, part in parts.items()],
    )


async def watch_wins(app: App, call: Call, request: pb.WatchWinsRequest, send: Send) -> None:
    async def show(frames: list[Frame]) -> None:
        # Protobuf reads messages that are joined as one, with all their wins.
        await send(b"".join(frame.public if call.user_id else frame.private for frame in frames))

    feed = await app.singleton(Feeds).open(Fields(request).id("activity_id"))
    await feed.follow(show)


def _period(given: Fields) -> Selection:
    begins, ends = given.time("begin_time") or 0, given.time("end_time")
    if ends is not None and ends < begins:
        raise given.invalid("end_time", "is before begin_time")
    return Selection(begins=begins, ends=MAX_INT64 if ends is None else ends)


async def _page_of(app: App, wanted: Selection, page: Page) -> tuple[list[pb.Record], str]:
    found = await index_of(app).search(wanted, page.after(int, str), page.size + 1)
    token = page.token(found[page.size - 1].position) if found[page.size :] else ""
    return list(map(record_message, found[: page.size])), token
