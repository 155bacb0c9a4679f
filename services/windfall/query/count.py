"""An activity's totals. They are counted from its records each time, so no event can count twice."""

from datetime import tzinfo

from windfall.errors import InvalidArgument
from windfall.query.domain.records import Kind, Selection
from windfall.query.domain.totals import STEP, Interval, Totals, add_up, divide
from windfall.query.index import Index
from windfall.values import DAY, Micros

MOST_INTERVALS = 1000


async def count(index: Index, wanted: Selection) -> Totals:
    return await _with_players(index, wanted, add_up(await index.group(wanted, DAY)))


async def count_by(
    index: Index, wanted: Selection, interval: Interval, zone: tzinfo
) -> tuple[Totals, dict[Micros, Totals]]:
    groups = await index.group(wanted, STEP)
    parts = divide(groups, interval, zone)
    if len(parts) > MOST_INTERVALS:
        problem = f"gives {len(parts):,} {interval}s, and the most is {MOST_INTERVALS:,}: narrow the period"
        raise InvalidArgument(field="interval", problem=problem)
    for part in parts.values():
        within = wanted._replace(
            begins=max(wanted.begins, part.first), ends=min(wanted.ends, part.last + STEP)
        )
        await _with_players(index, within, part)
    return await _with_players(index, wanted, add_up(groups)), parts


async def _with_players(index: Index, wanted: Selection, totals: Totals) -> Totals:
    if totals.wins:
        totals.players = await index.count_users(wanted._replace(kinds=(Kind.DRAW,)))
    return totals
