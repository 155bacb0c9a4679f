"""The worker that keeps a service's summaries up to date."""

import asyncio
import logging
from dataclasses import dataclass, field
from functools import partial
from random import SystemRandom

import sqlalchemy as sa

from windfall.errors import Transient
from windfall.runtime.service import App
from windfall.store import Database, View
from windfall.store.schema import SummaryProgress
from windfall.summaries import Summary
from windfall.summaries.building import Round, run_round
from windfall.summaries.periods import pending_of, progress_of
from windfall.summaries.stretches import Stretch, floor
from windfall.values import MAX_INT64, MINUTE, SECOND, Micros, new_id, system_clock

log = logging.getLogger(__name__)

# Minutes with no rows cost a reader almost nothing, so they are stored this many at a time.
LONGEST_REST = 15 * MINUTE


@dataclass
class _Replica:
    holder: str
    # The minute of the last look.
    done_in: dict[tuple[Database, Summary], Micros] = field(default_factory=dict)


class Summarizer:
    """Once it has caught up, it looks at each summary once a minute."""

    def __init__(self, *summaries: Summary) -> None:
        self.summaries = summaries

    async def __call__(self, app: App) -> bool:
        minute, done_in = floor(min(app.clock(), system_clock())), app.singleton(_replica).done_in

        async def work_on(database: Database) -> bool:
            has_more = False
            for summary in self.summaries:
                if done_in.get((database, summary)) != minute:
                    done_in[database, summary] = minute  # so that a failure is not repeated at once
                    try:
                        if await self._summarize(app, database, summary, only_if_due=True):
                            del done_in[database, summary]
                            has_more = True
                    except Transient as error:  # one database's outage must not slow the others
                        log.warning("the summaries of %s wait: %s", database.name, error)
                        break
            return has_more

        return any(await asyncio.gather(*map(work_on, app.store.shards)))

    async def catch_up(self, app: App) -> None:
        """Stores all that can be stored now. For tests and the benchmark."""
        for database in app.store.shards:
            for summary in self.summaries:
                while await self._summarize(app, database, summary, only_if_due=False):
                    pass

    async def _summarize(self, app: App, database: Database, summary: Summary, *, only_if_due: bool) -> bool:
        delay, own_now = int(app.settings.summary_delay_seconds * SECOND), app.clock()
        now, progress = await database.read(lambda view: (_database_time(view), progress_of(view, summary)))
        # The earlier clock decides, so that a replica whose clock is fast closes no minute early.
        until, is_slow = min(own_now, now) - delay, app.clock() < now - delay // 2
        if only_if_due and progress and not is_slow:
            behind = floor(until) - pending_of(progress)[0].begins
            if behind <= 0:  # another replica came first
                return False
            if behind < LONGEST_REST and await database.read(partial(_has_no_news, summary, progress)):
                return False
        return await run_round(database, Round(summary, app.singleton(_replica).holder, now, until, is_slow))


def _has_no_news(summary: Summary, progress: SummaryProgress, view: View) -> bool:
    starts = (summary.moments, pending_of(progress)[0].begins), (summary.changes, progress.changes_from)
    return all(rows.reached_after(view, Stretch(since), 0) == MAX_INT64 for rows, since in starts if rows)


def _replica(app: App) -> _Replica:
    return _Replica(new_id(SystemRandom()))  # not `app.random`, whose seeded draws this must not disturb


def _database_time(view: View) -> Micros:
    if view.connection.dialect.name != "mysql":
        return system_clock()
    return int(
        view.connection.scalar(sa.text("SELECT TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(6))"))
    )
