"""Requests, checked and turned into the use cases' commands."""

from pydantic import StrictInt, TypeAdapter, ValidationError

from windfall.api.strategy.v1 import strategy_pb2 as pb
from windfall.rpc import Fields
from windfall.strategy.blacklist import Update
from windfall.strategy.domain.design import MAX_DRAW_NUMBER, MAX_MILESTONES, MAX_PRIZES, Design, Offer
from windfall.strategy.domain.draws import NO_STATE, Draw, RuleState
from windfall.strategy.domain.milestones import Milestone
from windfall.strategy.domain.rates import Chance
from windfall.strategy.roll import Roll

MAX_BLACKLIST_CHANGES = 10_000
MAX_DRAWS_IN_RUN = 100
MAX_DRAWS_IN_BATCH = 10_000
MAX_STATE_BYTES = 65_535

_STATE = TypeAdapter(dict[str, StrictInt])


def design_of(given: Fields) -> Design:
    given.id("id")
    given.optional_id("campaign")
    given.display()
    return Design(
        offers=[_offer(prize) for prize in given.each("prizes", least=1, most=MAX_PRIZES)],
        milestones=[
            Milestone(each.message.at, tuple(each.ids("award_ids", least=1, most=MAX_PRIZES)))
            for each in given.each("milestones", most=MAX_MILESTONES)
        ],
        fallback_award_id=given.optional_id("fallback_award_id"),
        blacklist_award_id=given.optional_id("blacklist_award_id"),
    )


def update_of(given: Fields) -> Update:
    strategy_id = given.id("strategy_id")
    add = frozenset(given.ids("add_user_ids", most=MAX_BLACKLIST_CHANGES))
    remove = frozenset(given.ids("remove_user_ids", most=MAX_BLACKLIST_CHANGES))
    if both := add & remove:
        raise given.invalid("remove_user_ids", f"{min(both)!r} is also in add_user_ids")
    return Update(strategy_id, add, remove, given.message.validate_only)


def check_size(request: pb.BatchRollRequest) -> None:
    if sum(len(each.draw_ids) for each in request.requests) > MAX_DRAWS_IN_BATCH:
        raise Fields(request).invalid("requests", f"must have at most {MAX_DRAWS_IN_BATCH:,} draws in all")


def roll_of(given: Fields) -> Roll:
    draw_ids = given.ids("draw_ids", least=1, most=MAX_DRAWS_IN_RUN)
    if len(set(draw_ids)) < len(draw_ids):
        raise given.invalid("draw_ids", "has the same id twice")
    number = given.number("first_draw_number", 1, MAX_DRAW_NUMBER)
    earlier_today = given.number("earlier_draws_today", 0, MAX_DRAW_NUMBER)
    first = Draw(given.id("activity_id"), given.id("user_id"), number, earlier_today, _state(given))
    return Roll(given.id("strategy_id"), given.number("version", 1, 2**63 - 1), first, draw_ids)


def _offer(given: Fields) -> Offer:
    given.display()
    prize: pb.Prize = given.message
    award_id = given.id("award_id")
    if prize.WhichOneof("chance") is None:
        raise given.invalid("rate", "is required, unless every prize has a weight")
    chance: Chance = prize.rate if given.has("rate") else prize.weight
    stock = prize.stock if given.has("stock") else None
    return Offer(given.optional_id("id", award_id), award_id, chance, stock, prize.unlock_after)


def _state(given: Fields) -> RuleState:
    state: bytes = given.message.rule_state
    if len(state) > MAX_STATE_BYTES:
        raise given.invalid("rule_state", f"is longer than {MAX_STATE_BYTES:,} bytes")
    try:
        return _STATE.validate_json(state) if state else NO_STATE
    except ValidationError:
        raise given.invalid("rule_state", "is not one that BatchRoll returned") from None
