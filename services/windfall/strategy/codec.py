"""A version and its results as they are stored and sent. Tools that work offline read them the same way."""

import json
from collections.abc import Collection

from pydantic import StrictInt, TypeAdapter

from windfall.api.award.v1.award_pb2 import Award, NothingTerms
from windfall.api.strategy.v1 import strategy_pb2 as pb
from windfall.strategy.domain.draws import NO_STATE, Picker, Result, RuleState
from windfall.strategy.domain.prizes import NOTHING, Payout
from windfall.strategy.domain.release import Release
from windfall.strategy.domain.versions import Plan, Version

PLAN = TypeAdapter(Plan)
RELEASE: TypeAdapter[Release | None] = TypeAdapter(Release | None)
PICKERS = {picker: pb.Picker.Value(f"PICKER_{picker.name}") for picker in Picker}

NO_AWARD = Award(id=NOTHING.award_id, nothing=NothingTerms())
_STATE = TypeAdapter(dict[str, StrictInt])


def version_of(plan: str, awards: Collection[Award], seed: bytes) -> Version:
    payouts = {
        a.id: Payout(a.credit.min, a.credit.max, a.credit.unit) for a in awards if a.HasField("credit")
    }
    return Version(PLAN.validate_json(plan), payouts, seed, {a.id for a in awards if a.HasField("nothing")})


def read_state(data: bytes) -> RuleState:
    return _STATE.validate_json(data) if data else NO_STATE


def write_state(state: RuleState) -> bytes:
    return json.dumps(dict(state), ensure_ascii=False, separators=(",", ":")).encode() if state else b""


def decision_message(result: Result, earlier_today: int) -> pb.Decision:
    return pb.Decision(
        picker=PICKERS[result.picker],
        candidate_prize_id=result.candidate_id,
        failed_rules=result.failed_rules,
        stock_taken=result.stock_taken,
        earlier_draws_today=earlier_today,
        sold_out_award_ids=result.sold_out,
        over_budget_award_ids=result.over_budget,
    )
