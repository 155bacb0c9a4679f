"""The RPC that reads a user's check-in calendar."""

from datetime import date, timedelta
from functools import partial

from windfall.api.rebate.v1 import rebate_pb2 as pb
from windfall.rebate.calendar.messages import day_message, progress_message
from windfall.rebate.domain.calendar import Calendar
from windfall.rebate.domain.days import ONE_DAY, day_of, days_from, next_month
from windfall.rebate.domain.make_ups import MAX_DAYS_BACK
from windfall.rebate.domain.rules import RebateRule
from windfall.rebate.listings import read_listings
from windfall.rebate.make_ups.record import applicant_of
from windfall.rebate.rewards.check_in import check_in_key, read_attendance
from windfall.rebate.rewards.lookup import open_rule_ids, rules_for
from windfall.rebate.rewards.orders import load_rewards, rewards_of
from windfall.rebate.rewards.parsing import parse_stored_rule
from windfall.rebate.rewards.requests import read_check_in_behavior
from windfall.rebate.tables import orders, rebates
from windfall.rpc import Call, Fields
from windfall.rpc.paging import MAX_PAGE_BYTES
from windfall.rpc.segments import user_segments
from windfall.runtime import App
from windfall.store import View
from windfall.values import Micros
from windfall.values.sizes import chunks

MAX_DAYS = 42  # the six weeks of a month's grid
FIRST_DAY, MAX_AHEAD = date(1970, 1, 1), timedelta(days=366)


async def get_check_in_calendar(
    app: App, call: Call, request: pb.GetCheckInCalendarRequest
) -> pb.GetCheckInCalendarResponse:
    fields, now, zone = Fields(request), app.clock(), app.settings.timezone
    user_id, behavior = fields.id("user_id"), read_check_in_behavior(call, fields)
    segments, today = user_segments(call, fields), day_of(now, zone)
    first, last = _parse_days(fields, today)
    rules, shown, listings = await app.store.catalog.read(partial(_read_rebates, behavior, segments, now))
    key_of = partial(check_in_key, user_id, behavior)

    def read(view: View) -> pb.GetCheckInCalendarResponse:
        attendance = read_attendance(view, map(key_of, _days_needed(first, last, today)))
        calendar = Calendar(behavior, rules, attendance, applicant_of(view, user_id, segments, now, zone))
        found = {day: view.get(orders, key_of(day)) for day in days_from(first, min(last, today))}
        load_rewards(view, found.values())
        previews = dict(calendar.previews(first, last))

        def message(day: date) -> pb.CalendarDay:
            order = found.get(day)
            return day_message(day, order, rewards_of(view, order) if order else [], previews.get(day), shown)

        reply = pb.GetCheckInCalendarResponse(
            today=today.isoformat(),
            checked_in=today in attendance.days,
            streak=calendar.streak,
            rebates=[
                progress_message(calendar, rule, shown[rule.id], listing)
                for rule, listing in zip(rules, listings, strict=True)
                if not rule.task
            ],
        )
        days, room = map(message, days_from(first, last)), MAX_PAGE_BYTES - reply.ByteSize()
        reply.days.extend(next(chunks(days, lambda day: day.ByteSize(), room)))
        return reply

    return await app.store.of(user_id).read(read)


def _parse_days(fields: Fields, today: date) -> tuple[date, date]:
    first = fields.day("first_day") if fields.message.first_day else today.replace(day=1)
    if not FIRST_DAY <= first <= today + MAX_AHEAD:
        raise fields.invalid("first_day", "must be from 1970 to a year from now")
    count = fields.number("day_count", 1, MAX_DAYS, default=(next_month(first) - first).days)
    return first, first + timedelta(days=count - 1)


def _days_needed(first: date, last: date, today: date) -> set[date]:
    """Those that are shown, and those that decide what today, or a day that can be made up, would earn."""
    earliest = min(max(first, today - timedelta(days=MAX_DAYS_BACK)), today)
    return {*days_from(first, min(last, today)), *days_from(earliest.replace(day=1) - ONE_DAY, today)}


def _read_rebates(
    behavior: str, segments: frozenset[str], now: Micros, view: View
) -> tuple[list[RebateRule], dict[str, pb.Rebate], list[pb.RebateListing]]:
    """A rebate that is yet to begin stays secret."""
    ids = open_rule_ids(view, behavior)
    view.load(rebates.table, zip(ids))
    stored = {id: view.one(rebates.table, (id,)) for id in ids}
    parsed = (parse_stored_rule(row.body) for row in stored.values())
    rules = [rule for rule in rules_for(segments, parsed) if rule.is_open and rule.covers(now)]
    shown = {rule.id: rebates.read(stored[rule.id]).message for rule in rules}
    return rules, shown, read_listings(list(shown.values()), view)
