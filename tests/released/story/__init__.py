"""The calls that make a release's data set. They leave a row in every table, and some work unfinished.

Each feature has a module. `recorder` notes the calls that later releases must answer in the same way.
"""

from datetime import UTC, datetime, timedelta

from tests.harness import Suite
from tests.harness.clock import Clock
from tests.released.story import lotteries, operators, packets, past, raffle, rebates, shop, unfinished
from tests.released.story.recorder import Recorder
from windfall.runtime.summarizer import Summarizer
from windfall.store.schema import base, saved_values
from windfall.values import to_micros


def play(settings):
    """Gives the record of the calls, and the suite's databases."""
    today = datetime.now(UTC)
    with Suite(settings, clock=Clock(still=to_micros(today - timedelta(days=10)))) as suite:
        story = Recorder(suite)
        _play_the_past(story, today)
        play_today(story)
        record = _stop_half_way(story)
        stores = suite.auditor.stores.values()
        tables = {*base.tables, *(table for store in stores for table in store.schema.tables)}
        if settings.data:
            tables.remove(saved_values)  # the embedded form keeps its toggles in a file
        empty = sorted(table.name for table in tables if not suite.rows(table))
        assert not empty, f"the story leaves no row in {empty}"
    return record, [database for store in stores for database in store.databases]


def _play_the_past(story, today):
    suite = story.suite
    campaign = past.win_once(story)
    suite.clock.stand_at(today - timedelta(days=5))
    past.earn_credit_that_expires(story)
    suite.clock.stand_at(today)
    past.reverse_expired_credit(story)
    for service in suite.services:
        for worker in service.workers:
            if isinstance(worker, Summarizer):
                suite.run(worker.catch_up(suite.app(service.name)))
    past.archive(story, campaign)


def play_today(story):
    raffle.design(story)
    for user in raffle.USERS:
        raffle.play(story, user)
    raffle.draw_in_a_batch(story)
    packets.share(story)
    shop.redeem(story)
    shop.share_a_stock(story)
    lotteries.draw(story)
    lotteries.cancel(story)
    rebates.make_up_a_day(story)
    rebates.fall_short(story)
    operators.stop_a_cheat(story)
    operators.ship(story)
    operators.operate(story)
    raffle.reveal(story)


def _stop_half_way(story):
    unfinished.interrupt_payments(story)
    unfinished.interrupt_remedies(story)
    unfinished.interrupt_lotteries(story)
    draw = unfinished.interrupt_a_draw(story)
    story.suite.wait_for_events()
    return {
        "moment": story.suite.clock(),
        "calls": story.repeat_kept_calls(),
        "unfinished": draw,
        "interrupted": story.interrupted,
        "owed": unfinished.stop_with_events_waiting(story),
    }
