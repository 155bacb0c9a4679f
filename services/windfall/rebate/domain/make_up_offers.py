"""Choosing the rule on whose terms a user makes up a day. MakeUpCheckIn and the calendar both ask here."""

from collections.abc import Callable, Iterable
from datetime import date, tzinfo
from typing import NamedTuple

from windfall.errors import MakeUpNotAllowed, Refusal
from windfall.rebate.domain.days import day_of, start_of
from windfall.rebate.domain.make_ups import MakeUpTerms
from windfall.rebate.domain.rules import RebateRule
from windfall.values import Micros
from windfall.values.segments import require_segment


class MakeUpOffer(NamedTuple):
    rule: RebateRule
    terms: MakeUpTerms
    occurred_at: Micros  # the check-in's time: the day's first moment inside the rule's window


class Applicant(NamedTuple):
    segments: frozenset[str]
    now: Micros
    zone: tzinfo
    used: Callable[[RebateRule, MakeUpTerms], int]  # their make-ups in the present period


def find_offer(rules: Iterable[RebateRule], day: date, applicant: Applicant) -> MakeUpOffer:
    """From the first rule that allows it. If none does, the first one's refusal is raised."""
    if day >= day_of(applicant.now, applicant.zone):
        raise _refusal(day, "not_past", "it is not over yet")
    refusals: list[Refusal] = []
    for rule in rules:
        if rule.make_up and rule.covers(applicant.now):
            try:
                return _offer_of(rule, rule.make_up, day, applicant)
            except Refusal as refusal:
                refusals.append(refusal)
    # Another segment's rule says the least about why this user's own can't be used.
    refusals.sort(key=lambda each: not isinstance(each, MakeUpNotAllowed))
    raise refusals[0] if refusals else _refusal(day, "not_offered", "no open rebate offers make-ups")


def _offer_of(rule: RebateRule, terms: MakeUpTerms, day: date, applicant: Applicant) -> MakeUpOffer:
    segments, now, zone, used = applicant
    require_segment("rebate", rule.id, rule.audience, segments)
    if (day_of(now, zone) - day).days > terms.within_days:
        raise _refusal(day, "too_old", f"only the last {terms.within_days} days can be")
    occurred_at = max(start_of(day, zone), rule.begins or 0)
    if day_of(occurred_at, zone) > day:
        raise _refusal(day, "too_old", f"it is before the rebate {rule.id!r} began")
    if used(rule, terms) >= terms.cap.limit:
        raise _refusal(day, "limit", f"the limit of {terms.cap.limit:,} make-ups has been reached")
    return MakeUpOffer(rule, terms, occurred_at)


def _refusal(day: date, why: str, cause: str) -> MakeUpNotAllowed:
    return MakeUpNotAllowed(f"{day} can't be made up: {cause}", day=day, why=why)
