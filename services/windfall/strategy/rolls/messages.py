"""Parsing BatchRoll's requests, and bounding its responses."""

from collections.abc import Iterable

from pydantic import ValidationError

from windfall.api.strategy.v1 import strategy_pb2 as pb
from windfall.errors import Outcome
from windfall.raffle.codec import decode_state
from windfall.raffle.domain.draws import MAX_DRAW_NUMBER, Draw, RuleState
from windfall.raffle.results import RollResult
from windfall.rpc import Fields
from windfall.strategy.rolls.roll_batch import RollCommand
from windfall.strategy.versions.messages import parse_version_key
from windfall.values.sizes import MIB

MAX_DRAWS_IN_SEQUENCE = 100
MAX_DRAWS_IN_BATCH = 10_000
MAX_STATE_BYTES = MIB
MAX_COPIES_BYTES = 4 * MIB  # of the large webhook terms in one response


def check_batch_size(request: pb.BatchRollRequest) -> None:
    if sum(len(each.draw_ids) for each in request.requests) > MAX_DRAWS_IN_BATCH:
        raise Fields(request).invalid("requests", f"must have at most {MAX_DRAWS_IN_BATCH:,} draws in all")


def parse_roll(fields: Fields) -> RollCommand:
    draw_ids = fields.ids("draw_ids", min_items=1, max_items=MAX_DRAWS_IN_SEQUENCE)
    if len(set(draw_ids)) < len(draw_ids):
        raise fields.invalid("draw_ids", "has the same id twice")
    number = fields.number("first_draw_number", 1, MAX_DRAW_NUMBER)
    earlier_draws_today = fields.number("earlier_draws_today", 0, MAX_DRAW_NUMBER)
    activity_id, user_id = fields.id("activity_id"), fields.id("user_id")
    first_draw = Draw(
        activity_id, user_id, number, earlier_draws_today, parse_rule_state(fields), day=parse_day(fields)
    )
    strategy_id, version = parse_version_key(fields)
    return RollCommand(strategy_id, version, first_draw, draw_ids, fields.optional_id("budget_campaign"))


def parse_rule_state(fields: Fields) -> RuleState:
    state: bytes = fields.message.rule_state
    if len(state) > MAX_STATE_BYTES:
        raise fields.invalid("rule_state", f"is longer than {MAX_STATE_BYTES:,} bytes")
    try:
        return decode_state(state)
    except ValidationError:
        raise fields.invalid("rule_state", "is not one that BatchRoll returned") from None


def parse_day(fields: Fields, name: str = "day") -> str:
    """Empty if there is none."""
    return fields.text(name) and fields.day(name).isoformat()


def has_room_for_large_terms(outcomes: Iterable[Outcome[RollResult]]) -> bool:
    """Whether every roll can carry its terms whole, as the consumers of its event would like."""
    copies = (
        result.published.large_terms_bytes.get(decision.award_id, 0)
        for result in outcomes
        if isinstance(result, RollResult) and result.published.large_terms_bytes
        for decision in result.decisions
    )
    return sum(copies) <= MAX_COPIES_BYTES
