"""Requests, checked and turned into the use cases' commands."""

from pydantic import ValidationError

from windfall.api.strategy.v1 import strategy_pb2 as pb
from windfall.rpc import Fields
from windfall.strategy.blacklist import Update
from windfall.strategy.codec import read_state
from windfall.strategy.domain.design.written import MAX_DRAW_NUMBER
from windfall.strategy.domain.draws import Draw, RuleState
from windfall.strategy.roll import Roll
from windfall.values import MAX_INT64

MAX_BLACKLIST_CHANGES = 10_000
MAX_DRAWS_IN_RUN = 100
MAX_DRAWS_IN_BATCH = 10_000
MAX_STATE_BYTES = 2**20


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
    first = Draw(given.id("activity_id"), given.id("user_id"), number, earlier_today, state_of(given))
    return Roll(*version_of(given), first, draw_ids, given.optional_id("budget_campaign"))


def version_of(given: Fields) -> tuple[str, int]:
    return given.id("strategy_id"), given.number("version", 1, MAX_INT64)


def state_of(given: Fields) -> RuleState:
    state: bytes = given.message.rule_state
    if len(state) > MAX_STATE_BYTES:
        raise given.invalid("rule_state", f"is longer than {MAX_STATE_BYTES:,} bytes")
    try:
        return read_state(state)
    except ValidationError:
        raise given.invalid("rule_state", "is not one that BatchRoll returned") from None
