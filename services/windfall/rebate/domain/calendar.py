"""What a check-in screen shows. It asks the rules that pay, so that it promises only what they would give."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from windfall.errors import Refusal
from windfall.rebate.domain.attendance import Attendance, NewCheckIn
from windfall.rebate.domain.days import ONE_DAY, day_of, days_from, start_of
from windfall.rebate.domain.make_up_offers import Applicant, MakeUpOffer, find_offer
from windfall.rebate.domain.rules import Behavior, RebateRule
from windfall.values import Micros


class DayPreview(NamedTuple):
    """What a day that is not checked in would earn: each reward's rule and place."""

    expected: list[tuple[str, int]]
    offer: MakeUpOffer | None = None


class Calendar(NamedTuple):
    behavior: str
    rules: list[RebateRule]
    attendance: Attendance
    applicant: Applicant

    @property
    def today(self) -> date:
        return day_of(self.applicant.now, self.applicant.zone)

    @property
    def streak(self) -> int:
        return self.attendance.streak_on(self.today) or self.attendance.streak_on(self.today - ONE_DAY)

    def streak_in(self, rule: RebateRule) -> int:
        """Before today's check-in, it is one less than that check-in would make it."""
        to_come = int(self.today not in self.attendance.days)
        since = rule.counts_from(self.applicant.zone)
        return max(rule.streaks.day_number(self.today, self.streak + to_come, since) - to_come, 0)

    def days_in_month(self, rule: RebateRule) -> int:
        return self.attendance.days_in_month(self.today, rule.counts_from(self.applicant.zone))

    def previews(self, first: date, last: date) -> Iterator[tuple[date, DayPreview]]:
        for day in days_from(first, min(last, self.today - ONE_DAY)):
            if day not in self.attendance.days:
                with suppress(Refusal):
                    offer = find_offer(self.rules, day, self.applicant)
                    check_in = NewCheckIn.on(day, offer.occurred_at, self.attendance)
                    yield day, DayPreview(self._expected(check_in, offer.occurred_at), offer)
        attendance = self.attendance
        for day in days_from(self.today, last):
            if day not in attendance.days:
                moment = max(start_of(day, self.applicant.zone), self.applicant.now)
                check_in = NewCheckIn.on(day, moment, attendance)
                attendance = check_in.after
                if day >= first:
                    yield day, DayPreview(self._expected(check_in, moment))

    def _expected(self, check_in: NewCheckIn, moment: Micros) -> list[tuple[str, int]]:
        behavior = Behavior(self.behavior, 0, moment, check_in, self.applicant.zone)
        return [
            (rule.id, place) for rule in self.rules if not rule.task for place in rule.due_places(behavior)
        ]
