"""The stored and sent forms of plans, rule state and decisions. `windfall verify` reads them the same way."""

import json
from collections.abc import Collection

from pydantic import StrictInt, TypeAdapter
from pydantic_core import to_json

from windfall.api.award.v1.award_pb2 import Award, NothingTerms
from windfall.api.strategy.v1 import strategy_pb2 as pb
from windfall.raffle.domain.commitments import CommittedAward
from windfall.raffle.domain.draws import NO_STATE, NOTHING, Decision, PayoutRange, Picker, RuleState
from windfall.raffle.domain.versions import Plan, Version

PLAN_JSON = TypeAdapter(Plan)
_LATER_FIELDS = {"featured", "also_reset_by", "among", "per"}
_STATE_JSON = TypeAdapter(dict[str, StrictInt])

PICKER_NUMBERS = {picker: pb.Picker.Value(f"PICKER_{picker.name}") for picker in Picker}
PICKERS = {number: picker for picker, number in PICKER_NUMBERS.items()}
NO_AWARD = Award(id=NOTHING.award_id, nothing=NothingTerms())


def encode_plan(plan: Plan) -> str:
    """A plan that uses no later field keeps the text that 0.1.0 gave it, so it needs no new version."""
    stored = PLAN_JSON.dump_python(plan, mode="json")
    rules = (node["rule"] for tree in stored["trees"] for node in tree["nodes"].values())
    for part in (*stored["pity"], *rules):
        for name in _LATER_FIELDS.intersection(part):
            if not part[name]:
                del part[name]
    return to_json(stored).decode()


def decode_version(plan_json: str, awards: Collection[Award], seed: bytes) -> Version:
    payouts = {
        a.id: PayoutRange(a.credit.min, a.credit.max, a.credit.unit) for a in awards if a.HasField("credit")
    }
    empty_award_ids = {award.id for award in awards if award.HasField("nothing")}
    return Version(PLAN_JSON.validate_json(plan_json), payouts, seed, empty_award_ids)


def committed_award(award: Award) -> CommittedAward:
    return CommittedAward(
        id=award.id,
        kind=award.WhichOneof("terms") or "",
        title=award.title,
        description=award.description,
        image=award.image,
        unit=award.credit.unit,
        min_amount=award.credit.min,
        max_amount=award.credit.max,
        claim_within_seconds=award.physical.claim_within.seconds,
        metadata=award.metadata,
    )


def decode_state(data: bytes) -> RuleState:
    return _STATE_JSON.validate_json(data) if data else NO_STATE


def encode_state(state: RuleState) -> bytes:
    return json.dumps(dict(state), ensure_ascii=False, separators=(",", ":")).encode() if state else b""


def decision_message(decision: Decision, earlier_draws_today: int) -> pb.Decision:
    return pb.Decision(
        picker=PICKER_NUMBERS[decision.picker],
        candidate_prize_id=decision.candidate_id,
        failed_rules=decision.failed_rules,
        stock_taken=decision.stock_taken,
        earlier_draws_today=earlier_draws_today,
        sold_out_award_ids=decision.sold_out,
        over_budget_award_ids=decision.over_budget,
    )
