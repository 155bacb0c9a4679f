"""Reading and storing the pace of a prize's or an item's stock."""

from pydantic import TypeAdapter

from windfall.api.strategy.v1 import strategy_pb2 as pb
from windfall.fields import Fields
from windfall.raffle.domain.release import DailyRelease, EvenRelease, Release, pace_problem
from windfall.values import MAX_AMOUNT

MAX_RELEASE_DAYS = 1_000
RELEASE_JSON: TypeAdapter[Release | None] = TypeAdapter(Release | None)


def parse_release(fields: Fields, default_zone: str) -> Release:
    begins, ends = fields.time("begin_time"), fields.time("end_time")
    daily = fields.numbers("daily", 0, MAX_AMOUNT, max_items=MAX_RELEASE_DAYS)
    zone = fields.zone("timezone", default_zone)
    if begins is None:
        raise fields.invalid("begin_time", "is required")
    if ends is None:
        if not daily:
            raise fields.invalid("end_time", "is required, unless there is a daily schedule")
        return DailyRelease(begins, tuple(daily), zone)
    if daily:
        raise fields.invalid("daily", "sets the pace by itself, and can't have an end too")
    if ends <= begins:
        raise fields.invalid("end_time", "must be later than the beginning")
    return EvenRelease(begins, ends)


def normalise_release(release: pb.Release, default_zone: str) -> None:
    release.timezone = (release.timezone or default_zone) if release.daily else ""


def read_pace(owner: Fields, total: int | None, default_zone: str) -> Release | None:
    """Checks the `release` of an item or a shared stock, if it has one, and fills in its defaults."""
    if not owner.has("release"):
        return None
    release = parse_release(owner.nested("release"), default_zone)
    if problem := pace_problem(total, release):
        raise owner.invalid(*problem)
    normalise_release(owner.message.release, default_zone)
    return release
