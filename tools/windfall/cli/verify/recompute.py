"""Recomputing draws with the strategy service's own rules, and comparing them with their records."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import groupby

from google.protobuf.message import Message

from windfall.api.activity.v1.activity_pb2 import DrawRecord, DrawResult
from windfall.api.award.v1.award_pb2 import Award, AwardKind
from windfall.api.strategy.v1 import strategy_pb2 as pb
from windfall.cli.verify.commitments import CommitmentChecker, version_name
from windfall.cli.verify.proof import Proof
from windfall.raffle.codec import NO_AWARD, PICKERS, decision_message, decode_version
from windfall.raffle.domain.decide import decide, next_state
from windfall.raffle.domain.draws import NO_STATE, Draw, Picker
from windfall.raffle.domain.versions import Version

MAX_CLOCK_SKEW_SECONDS = 5  # between the clocks of two services


@dataclass
class VerifyResult:
    """The fields are the keys of `--json`."""

    verified: int = 0
    on_trust: int = 0  # those of the verified that depended on stock, a budget or the blacklist
    unchecked: int = 0
    commitments: dict[str, str] = field(default_factory=dict)  # by version, where the seed matches
    faults: list[str] = field(default_factory=list)
    rules_commitments: dict[str, str] = field(default_factory=dict)  # by version, where the rules match
    seed_only: list[str] = field(default_factory=list)  # the versions with no commitment to their rules


def recompute(proof: Proof, noted_seeds: Sequence[str], noted_rules: Sequence[str] = ()) -> VerifyResult:
    result, checker = VerifyResult(), CommitmentChecker(proof.versions, noted_seeds, noted_rules)
    versions = {(v.strategy_id, v.version): _check_version(v, checker, result) for v in proof.versions}
    awards = {(v.strategy_id, v.version): {a.id: a for a in (NO_AWARD, *v.awards)} for v in proof.versions}
    result.faults += _check_ids_and_times(proof)
    in_order = sorted(proof.draws, key=lambda each: (each.user_id, each.activity_id, each.result.draw_number))
    for (user_id, activity_id), records in groupby(in_order, lambda each: (each.user_id, each.activity_id)):
        state, day, earlier_draws_today = NO_STATE, "", 0
        for number, record in enumerate(records, 1):
            name = f"Draw {number} in {activity_id}"
            version_key = record.strategy_id, record.strategy_version
            version = versions.get(version_key)
            if record.result.draw_number != number or version is None:
                problem = "is missing, or another is there twice" if version else "has no sound version"
                result.faults.append(f"{name} {problem}.")
                break
            if not _is_date(record.day):
                result.faults.append(f"{name} has no day.")
                break
            earlier_draws_today, day = earlier_draws_today + 1 if record.day == day else 0, record.day
            picker = PICKERS.get(record.decision.picker, Picker.ODDS)
            draw = Draw(
                activity_id, user_id, number, earlier_draws_today, state, picker is Picker.BLACKLIST, day
            )
            if not (record.finished and version.seed):
                result.unchecked += 1
            elif faults := list(_differences(version, awards[version_key], draw, record)):
                result.faults.append(f"{name}: {'; '.join(faults)}.")
            else:
                result.verified += 1
                result.on_trust += bool(
                    draw.blacklisted
                    or record.decision.sold_out_award_ids
                    or record.decision.over_budget_award_ids
                )
            state = next_state(version.plan, state, picker, record.result.award_id, day)
    return result


def _is_date(text: str) -> bool:
    try:
        return bool(date.fromisoformat(text))
    except ValueError:
        return False


def _check_ids_and_times(proof: Proof) -> Iterator[str]:
    for draw_id, times in Counter(each.result.draw_id for each in proof.draws).items():
        if times > 1:
            yield f"{times} draws have the id {draw_id!r}."
    lifetimes = {
        (v.strategy_id, v.version): (v.create_time.seconds, v.reveal_time.seconds) for v in proof.versions
    }
    for each in proof.draws:
        created, revealed = lifetimes.get((each.strategy_id, each.strategy_version), (0, 0))
        drawn = each.draw_time.seconds
        if drawn < created - MAX_CLOCK_SKEW_SECONDS or 0 < revealed < drawn - MAX_CLOCK_SKEW_SECONDS:
            name = f"Draw {each.result.draw_number} in {each.activity_id}"
            yield f"{name} is dated before its version, or after its seed was public."


def _check_version(message: pb.Version, checker: CommitmentChecker, result: VerifyResult) -> Version | None:
    name = version_name(message)
    try:
        version = decode_version(message.plan, message.awards, bytes.fromhex(message.seed))
    except ValueError:
        result.faults.append(f"The plan or the seed of {name} can't be read.")
        return None
    if fault := checker.fault(message, version.seed):
        result.faults.append(fault)
        return None
    if version.seed:
        result.commitments[name] = message.commitment
    if rules := checker.checked_rules_commitment(message):
        result.rules_commitments[name] = rules
    else:
        result.seed_only.append(name)
    return version


def _differences(version: Version, awards: dict[str, Award], draw: Draw, record: DrawRecord) -> Iterator[str]:
    try:
        decision = decide(
            version,
            draw,
            lambda award_id: award_id not in record.decision.sold_out_award_ids,
            lambda award_id, _: award_id not in record.decision.over_budget_award_ids,
        )
        award = awards[decision.award_id]
    except (LookupError, ArithmeticError, ValueError):
        yield "its version's plan is not one that a strategy can have"
        return
    expected = DrawResult(
        draw_id=record.result.draw_id,
        draw_number=draw.number,
        prize_id=decision.prize_id,
        award_id=award.id,
        kind=AwardKind.Value(f"AWARD_KIND_{(award.WhichOneof('terms') or 'unspecified').upper()}"),
        title=award.title,
        unit=award.credit.unit,
        amount=decision.amount,
    )
    yield from _compare(record.result, expected)
    yield from _compare(record.decision, decision_message(decision, draw.earlier_draws_today))


def _compare(recorded: Message, expected: Message) -> Iterator[str]:
    for name in recorded.DESCRIPTOR.fields_by_name:
        if (actual := getattr(recorded, name)) != (wanted := getattr(expected, name)):
            yield f"its {name} is recorded as {actual!r}, and comes out as {wanted!r}"
