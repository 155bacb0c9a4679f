"""Working draws out again, by the strategy service's own rules."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from google.protobuf.message import Message

from windfall.api.activity.v1.activity_pb2 import DrawRecord, DrawResult
from windfall.api.award.v1.award_pb2 import Award, AwardKind
from windfall.api.strategy.v1 import strategy_pb2 as pb
from windfall.cli.verify.proof import Proof
from windfall.strategy.codec import NO_AWARD, PICKERS, decision_message, version_of
from windfall.strategy.domain.decide import decide, remember
from windfall.strategy.domain.draws import NO_STATE, Draw, Picker
from windfall.strategy.domain.versions import Version, commitment

SKEW_SECONDS = 5  # between the clocks of two services
_PICKED_BY = {number: picker for picker, number in PICKERS.items()}


@dataclass
class Verdict:
    verified: int = 0
    on_trust: int = 0  # of the verified: stock, a budget or the blacklist had a say
    unchecked: int = 0
    commitments: dict[str, str] = field(default_factory=dict)  # of the seeds that match theirs
    faults: list[str] = field(default_factory=list)


def recompute(proof: Proof, noted: Sequence[str]) -> Verdict:
    verdict = Verdict()
    versions = {(v.strategy_id, v.version): _open(v, noted, verdict) for v in proof.versions}
    awards = {(v.strategy_id, v.version): {a.id: a for a in (NO_AWARD, *v.awards)} for v in proof.versions}
    verdict.faults += _impossible(proof)
    in_order = sorted(proof.draws, key=lambda each: (each.user_id, each.activity_id, each.result.draw_number))
    for (user_id, activity_id), records in groupby(in_order, lambda each: (each.user_id, each.activity_id)):
        state, day, earlier_today = NO_STATE, "", 0
        for number, record in enumerate(records, 1):
            name, pinned = f"Draw {number} in {activity_id}", (record.strategy_id, record.strategy_version)
            version = versions.get(pinned)
            if record.result.draw_number != number or version is None:
                lacks = "is missing, or another is there twice" if version else "has no sound version"
                verdict.faults.append(f"{name} {lacks}.")
                break
            earlier_today, day = earlier_today + 1 if record.day == day else 0, record.day
            picker = _PICKED_BY.get(record.decision.picker, Picker.ODDS)
            draw = Draw(activity_id, user_id, number, earlier_today, state, picker is Picker.BLACKLIST)
            if not (record.finished and version.seed):
                verdict.unchecked += 1
            elif faults := list(_differences(version, awards[pinned], draw, record)):
                verdict.faults.append(f"{name}: {'; '.join(faults)}.")
            else:
                verdict.verified += 1
                verdict.on_trust += bool(
                    draw.blacklisted
                    or record.decision.sold_out_award_ids
                    or record.decision.over_budget_award_ids
                )
            state = remember(version.plan, state, picker, record.result.award_id)
    return verdict


def _impossible(proof: Proof) -> Iterator[str]:
    for draw_id, times in Counter(each.result.draw_id for each in proof.draws).items():
        if times > 1:
            yield f"{times} draws have the id {draw_id!r}."
    lives = {
        (v.strategy_id, v.version): (v.create_time.seconds, v.reveal_time.seconds) for v in proof.versions
    }
    for each in proof.draws:
        born, revealed = lives.get((each.strategy_id, each.strategy_version), (0, 0))
        drawn = each.draw_time.seconds
        if drawn < born - SKEW_SECONDS or 0 < revealed < drawn - SKEW_SECONDS:
            name = f"Draw {each.result.draw_number} in {each.activity_id}"
            yield f"{name} is dated before its version, or after its seed was public."


def _open(message: pb.Version, noted: Sequence[str], verdict: Verdict) -> Version | None:
    name = f"version {message.version} of {message.strategy_id}"
    try:
        version = version_of(message.plan, message.awards, bytes.fromhex(message.seed))
    except ValueError:
        verdict.faults.append(f"The plan or the seed of {name} can't be read.")
        return None
    if noted and message.commitment not in noted:
        verdict.faults.append(f"The commitment of {name} is not one that you noted: {message.commitment}.")
    elif version.seed and commitment(version.seed) != message.commitment:
        verdict.faults.append(f"The seed of {name} is not the one that was committed to.")
    else:
        verdict.commitments |= {name: message.commitment} if version.seed else {}
        return version
    return None


def _differences(version: Version, awards: dict[str, Award], draw: Draw, record: DrawRecord) -> Iterator[str]:
    try:
        result = decide(
            version,
            draw,
            lambda award_id: award_id not in record.decision.sold_out_award_ids,
            lambda award_id, _: award_id not in record.decision.over_budget_award_ids,
        )
        award = awards[result.award_id]
    except (LookupError, ArithmeticError, ValueError):
        yield "its version's plan is not one that a strategy can have"
        return
    expected = DrawResult(
        draw_id=record.result.draw_id,
        draw_number=draw.number,
        prize_id=result.prize_id,
        award_id=award.id,
        kind=AwardKind.Value(f"AWARD_KIND_{(award.WhichOneof('terms') or 'unspecified').upper()}"),
        title=award.title,
        unit=award.credit.unit,
        amount=result.amount,
    )
    yield from _compare(record.result, expected)
    yield from _compare(record.decision, decision_message(result, draw.earlier_today))


def _compare(recorded: Message, expected: Message) -> Iterator[str]:
    for name in recorded.DESCRIPTOR.fields_by_name:
        if (was := getattr(recorded, name)) != (should := getattr(expected, name)):
            yield f"its {name} is recorded as {was!r}, and comes out as {should!r}"
