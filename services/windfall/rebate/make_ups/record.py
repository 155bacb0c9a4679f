"""The first step of a make-up: claim the day, and count the make-up against its limit."""

from datetime import date, tzinfo
from typing import NamedTuple

from windfall.errors import Outcome
from windfall.rebate.domain.caps import Usage
from windfall.rebate.domain.days import day_of
from windfall.rebate.domain.make_up_offers import Applicant, find_offer
from windfall.rebate.domain.make_ups import DayClaim, MakeUp, MakeUpTerms
from windfall.rebate.domain.orders import RebateUser
from windfall.rebate.domain.rules import RebateRule
from windfall.rebate.rewards.check_in import check_in_key
from windfall.rebate.rewards.lookup import rules_for
from windfall.rebate.tables import day_claims, frozen_users, make_ups, orders, rebate_users, usages
from windfall.store import IdempotencyKey, Key, Tx, View, metric_label, previous_result
from windfall.values import Micros
from windfall.values.prices import Price, require_price


class MakeUpCommand(NamedTuple):
    idempotency_key: IdempotencyKey
    user_id: str
    behavior: str
    day: date
    expected_prices: list[Price]
    segments: frozenset[str]
    zone: tzinfo
    rules: list[RebateRule]

    @property
    def key(self) -> Key:
        return self.user_id, self.idempotency_key.origin, self.idempotency_key.id

    @property
    def claim_key(self) -> tuple[str, str, str]:
        return self.user_id, self.behavior, self.day.isoformat()


class MakeUpResult(NamedTuple):
    # The request's own, or another that has claimed the day. None if the day is filled.
    make_up: MakeUp | None
    replayed: bool


def applicant_of(view: View, user_id: str, segments: frozenset[str], now: Micros, zone: tzinfo) -> Applicant:
    def used(rule: RebateRule, terms: MakeUpTerms) -> int:
        usage = view.get(usages, terms.cap.usage_key(user_id, rule.id, day_of(now, zone)))
        return usage.used if usage else 0

    return Applicant(segments, now, zone, used)


@metric_label("make_up")
def record_make_ups(tx: Tx, commands: list[MakeUpCommand]) -> list[Outcome[MakeUpResult]]:
    tx.lock_or_insert(rebate_users, (RebateUser(each.user_id) for each in commands))
    with tx.in_one_statement():
        tx.load(make_ups, (each.key for each in commands))
        tx.load(orders, (check_in_key(each.user_id, each.behavior, each.day) for each in commands))
        tx.load(day_claims, (each.claim_key for each in commands))
        frozen_users.load(tx, (each.user_id for each in commands))
    return tx.each(commands, _record_make_up)


def _record_make_up(tx: Tx, command: MakeUpCommand) -> MakeUpResult:
    idempotency_key, user_id, behavior, day, expected, segments, zone, rules = command
    if previous := previous_result(tx, make_ups, command.key, idempotency_key):
        return MakeUpResult(previous, replayed=True)
    if tx.get(orders, check_in_key(user_id, behavior, day)):
        return MakeUpResult(None, replayed=True)
    if claim := tx.get(day_claims, command.claim_key):
        return MakeUpResult(tx.one(make_ups, (user_id, claim.origin, claim.request_id)), replayed=True)
    frozen_users.refuse_if_frozen(tx, user_id)

    # The user's time moves past the day, so no replica whose clock is behind can still check in for it.
    user = tx.one(rebate_users, (user_id,))
    now = tx.put(rebate_users, user._replace(updated_at=max(tx.now, user.updated_at))).updated_at
    applicant = applicant_of(tx, user_id, segments, now, zone)
    rule, terms, occurred_at = find_offer(rules, day, applicant)
    require_price("rebate", rule.id, [Price(terms.unit, terms.price)], expected)
    usage = Usage(*terms.cap.usage_key(user_id, rule.id, day_of(now, zone)), applicant.used(rule, terms) + 1)
    tx.put(usages, usage)
    tx.add(day_claims, DayClaim(*command.claim_key, idempotency_key.origin, idempotency_key.id))
    make_up = MakeUp(
        user_id,
        *idempotency_key,
        id=tx.new_id(),
        behavior=behavior,
        day=day.isoformat(),
        occurred_at=occurred_at,
        rebate_id=rule.id,
        campaign=rule.campaign,
        unit=terms.unit,
        price=terms.price,
        span=usage.span,
        number=usage.used,
        allowed=terms.cap.limit,
        rule_ids="\n".join(each.id for each in rules_for(segments, rules)),
        created_at=tx.now,
        updated_at=tx.now,
        tried_at=tx.now,
    )
    return MakeUpResult(tx.add(make_ups, make_up), replayed=False)
