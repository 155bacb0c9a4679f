"""How one database of the SQL index answers a search or a total, and how it ranks its users."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import sqlalchemy as sa

from windfall.query.domain.records import Ranking, Record, RecordFilter, RecordGroup, RecordKind, UserTally
from windfall.query.domain.totals import STEP
from windfall.query.summaries import LONGEST_DAY, NEVER, PLAYERS, RECORDS
from windfall.query.tables import records
from windfall.rpc.paging import after_position
from windfall.sharding import slot_of
from windfall.store import View
from windfall.store.table import Names
from windfall.summaries import Labels, Stretch, read_tallies, stretches_with_matches
from windfall.summaries.definition import LOW_RANGE, sums_of_halves
from windfall.values import HOUR, Micros

_ORDER = [records.c.created_at, records.c.id]
_PACKET_KINDS = {RecordKind.GRAB, RecordKind.SEND}


def search(record_filter: RecordFilter, after: Sequence[Any], limit: int, view: View) -> list[Record]:
    """The newest `limit` matches, and perhaps some more, in no order."""
    slot = slot_of(record_filter.user_id) if record_filter.user_id else None
    index, leading = _index_for(record_filter)
    where = [*leading, *([after_position(_ORDER, after, descending=True)] if after else [])]
    stretch = Stretch(record_filter.begins, min([record_filter.ends, *(moment + 1 for moment in after[:1])]))
    found: list[Record] = []
    for begins, ends in _stretches_to_read(view, record_filter, index, stretch):
        matches = _conditions(record_filter._replace(begins=begins, ends=ends))
        order = [column.desc() for column in _ORDER]
        found += view.select(records, *matches, *where, slot=slot, order_by=order, limit=limit, index=index)
        if len(found) >= limit:
            break
    return found


def group(record_filter: RecordFilter, step: Micros, view: View) -> list[RecordGroup]:
    assert record_filter.exact_fields.keys() <= {"activity_id"} and not record_filter.hide_blacklisted
    only_packets = record_filter.kinds and _PACKET_KINDS.issuperset(record_filter.kinds)
    owner = record_filter.activity_id or ("" if only_packets else None)
    tallies = read_tallies(view, RECORDS, owner, Stretch(record_filter.begins, record_filter.ends), step)
    return [
        RecordGroup(begins, RecordKind(labels[0]), labels[1], labels[2], rows, amount)
        for _, begins, labels, rows, amount in tallies
        if _matches(record_filter, labels)
    ]


def count_users(record_filter: RecordFilter, view: View) -> int:
    activity_id, begins, ends = record_filter.activity_id, record_filter.begins, record_filter.ends
    draws = RecordFilter((RecordKind.DRAW,), begins, ends, activity_id=activity_id)
    if activity_id and record_filter == draws:
        if begins % STEP == 0 and ends - begins <= LONGEST_DAY:
            tallies = read_tallies(view, PLAYERS, activity_id, Stretch(begins, ends), HOUR)
            return sum(each.rows for each in tallies if each.labels[0] < begins)
        if not begins or not search(draws._replace(begins=0, ends=begins), (), 1, view):
            tallies = read_tallies(view, PLAYERS, activity_id, Stretch(0, ends))
            return sum(each.rows for each in tallies if each.labels[0] == NEVER)
    index, leading = _index_for(record_filter)
    users = sa.select(sa.func.count(records.c.user_id.distinct())).where(
        *leading, *_conditions(record_filter)
    )
    return sum(
        view.connection.scalar(users.select_from(part)) or 0 for part in view.parts(records, index=index)
    )


def rank_users(
    record_filter: RecordFilter, ranking: Ranking, unit: str, limit: int, view: View
) -> list[UserTally]:
    """The top of each part, which holds all the records of its users."""
    row = records.c
    is_draw = row.kind == RecordKind.DRAW.value
    value = sa.case((~is_draw, 0), (row.unit == unit, row.amount), (row.cost_unit == unit, row.cost), else_=0)
    highs, lows = sums_of_halves(value)
    counted = is_draw, row.is_win == 1, row.kind == RecordKind.VOID.value
    draws, wins, voided = (sa.func.sum(sa.case((each, 1), else_=0)) for each in counted)
    score = wins if ranking == "wins" else highs * float(LOW_RANGE) + lows
    query = sa.select(row.user_id, draws, wins, voided, highs, lows).where(*_conditions(record_filter))
    query = query.group_by(row.user_id).having(wins > 0).order_by(score.desc(), row.user_id).limit(limit)
    return [
        UserTally(user_id, int(draws), int(wins), int(voided), int(high) * LOW_RANGE + int(low))
        for part in view.parts(records, index=("activity_id",))
        for user_id, draws, wins, voided, high, low in view.connection.execute(query.select_from(part)).all()
    ]


def _index_for(record_filter: RecordFilter) -> tuple[Names, list[sa.ColumnElement[bool]]]:
    """The index that is likely to have the fewest records to pass, and what else it needs to be in order."""
    if record_filter.user_id:
        return ("user_id",), []
    if record_filter.packet_id or record_filter.award_id:
        row = records.c
        return ("award_id",), [
            row.award_id == record_filter.award_id,
            row.packet_id == record_filter.packet_id,
        ]
    if record_filter.activity_id:
        return ("activity_id",), []
    return ("campaign" if record_filter.campaign else "created_at",), []


def _stretches_to_read(
    view: View, record_filter: RecordFilter, index: Names, stretch: Stretch
) -> Iterable[Stretch]:
    """No index has the kind or the prize, so the summary says when the records of a rare one were made."""
    if index not in (("activity_id",), ("created_at",)) or not (
        record_filter.kinds or record_filter.prize_id
    ):
        return [stretch]
    owner, matches = record_filter.activity_id or None, partial(_matches, record_filter)
    return stretches_with_matches(view, RECORDS, owner, stretch, matches, newest_first=True)


def _matches(record_filter: RecordFilter, labels: Labels) -> bool:
    kind, prize_id, _ = labels
    return (not record_filter.kinds or kind in record_filter.kinds) and record_filter.prize_id in (
        "",
        prize_id,
    )


def _conditions(record_filter: RecordFilter) -> list[sa.ColumnElement[bool]]:
    row = records.c
    return [
        row.created_at >= record_filter.begins,
        row.created_at < record_filter.ends,
        *([row.kind.in_([kind.value for kind in record_filter.kinds])] if record_filter.kinds else []),
        *([~row.is_blacklisted] if record_filter.hide_blacklisted else []),
        *(getattr(row, name) == value for name, value in record_filter.exact_fields.items()),
    ]
