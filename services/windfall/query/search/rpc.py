"""The RPCs that page through records: SearchRecords and ListUserPackets."""

from windfall.api.query.v1 import query_pb2 as pb
from windfall.query.domain.records import Record, RecordFilter, RecordKind
from windfall.query.index import index_of
from windfall.query.search.messages import KIND_NUMBERS, parse_period, record_message
from windfall.query.search.rains import find_rain_records
from windfall.rpc import Call, Fields, Page
from windfall.runtime import App

_KINDS_BY_NUMBER = {number: kind for kind, number in KIND_NUMBERS.items()}
_DIRECTIONS = {
    pb.DIRECTION_UNSPECIFIED: (RecordKind.SEND, RecordKind.GRAB),
    pb.DIRECTION_SENT: (RecordKind.SEND,),
    pb.DIRECTION_RECEIVED: (RecordKind.GRAB,),
}


async def search_records(app: App, call: Call, request: pb.SearchRecordsRequest) -> pb.SearchRecordsResponse:
    fields = Fields(request)
    if len(request.kinds) > len(_KINDS_BY_NUMBER):
        raise fields.invalid("kinds", f"must have at most {len(_KINDS_BY_NUMBER)} items")
    if unknown := set(request.kinds) - _KINDS_BY_NUMBER.keys():
        raise fields.invalid("kinds", f"has no value {min(unknown)}")
    record_filter = parse_period(fields)._replace(
        kinds=tuple(_KINDS_BY_NUMBER[number] for number in set(request.kinds)),
        activity_id=fields.optional_id("activity_id"),
        user_id=fields.optional_id("user_id"),
        award_id=fields.optional_id("award_id"),
        campaign=fields.optional_id("campaign"),
        packet_id=fields.optional_id("packet_id"),
    )
    page = Page(request)
    found, token = _page_of(
        await index_of(app).search(record_filter, page.after(int, str), page.size + 1), page
    )
    return pb.SearchRecordsResponse(records=map(record_message, found), next_page_token=token)


async def list_user_packets(
    app: App, call: Call, request: pb.ListUserPacketsRequest
) -> pb.ListUserPacketsResponse:
    fields = Fields(request)
    kinds, account, page = fields.choice("direction", _DIRECTIONS), fields.account(), Page(request)
    after, limit, rains = page.after(int, str), page.size + 1, set()
    found = await index_of(app).search(RecordFilter(kinds, user_id=account), after, limit)
    if RecordKind.SEND in kinds and (request.include_rains or request.company_id):
        rains = set(await find_rain_records(app, account, after, limit))
        found = sorted([*found, *rains], key=lambda record: record.position, reverse=True)
    found, token = _page_of(found, page)
    records = [record_message(record, is_rain=record in rains) for record in found]
    return pb.ListUserPacketsResponse(records=records, next_page_token=token)


def _page_of(found: list[Record], page: Page) -> tuple[list[Record], str]:
    token = page.token(found[page.size - 1].position) if found[page.size :] else ""
    return found[: page.size], token
