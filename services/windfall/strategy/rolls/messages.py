"""Parsing BatchRoll's requests, and building its responses."""

from pydantic import ValidationError

from windfall.api.strategy.v1 import strategy_pb2 as pb
from windfall.rpc import Fields
from windfall.strategy.codec import decision_message, decode_state, encode_state
from windfall.strategy.domain.draws import MAX_DRAW_NUMBER, Decision, Draw, RuleState
from windfall.strategy.rolls.roll_batch import RollCommand, RollResult
from windfall.strategy.versions.load import PublishedVersion
from windfall.strategy.versions.messages import parse_version_key

MAX_DRAWS_IN_SEQUENCE = 100
MAX_DRAWS_IN_BATCH = 10_000
MAX_STATE_BYTES = 2**20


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
    first_draw = Draw(activity_id, user_id, number, earlier_draws_today, parse_rule_state(fields))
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


def roll_response(result: RollResult) -> pb.RollResponse:
    numbered = enumerate(result.decisions, result.first_draw.earlier_draws_today)
    rolls = [_roll_message(result.published, decision, draws_today) for draws_today, decision in numbered]
    return pb.RollResponse(rolls=rolls, rule_state=encode_state(result.state))


def _roll_message(published: PublishedVersion, decision: Decision, earlier_draws_today: int) -> pb.Roll:
    award = published.compact_awards[decision.award_id]
    return pb.Roll(
        prize_id=decision.prize_id,
        award=award,
        unit=award.credit.unit,
        amount=decision.amount,
        decision=decision_message(decision, earlier_draws_today),
    )
