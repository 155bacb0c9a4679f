"""A lottery's proof, and repeating its draw from that alone. It names entrants only by their aliases."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice, pairwise
from pathlib import Path
from typing import Any, NamedTuple, Self

from google.protobuf.json_format import ParseDict

from windfall.api.activity.v1 import lottery_pb2 as pb
from windfall.cli.output import counted, enum_word, moment, out, printable, to_json
from windfall.client import Client
from windfall.raffle.domain import lottery as rule
from windfall.values import MAX_BATCH

_LINE = re.compile(r"[0-9a-f]{20} [1-9][0-9]{0,8}")


@dataclass(frozen=True)
class LotteryProof:
    lottery: pb.LotteryStatus
    winners: list[pb.LotteryWinner]
    entrants: list[str]  # each an alias and a number of tickets

    @classmethod
    def fetch(cls, client: Client, lottery_id: str) -> Self:
        activity, request = client.activity, dict[str, Any](lottery_id=lottery_id, page_size=MAX_BATCH)
        status, before = activity.get_lottery(lottery_id=lottery_id).status, None
        while status != before:  # a draw or a replacement may come between the calls
            winners = list(activity.list_lottery_winners(**request))
            before, status = status, activity.get_lottery(lottery_id=lottery_id).status
        for winner in winners:
            winner.user_id = winner.draw_id = ""
        listed = activity.list_lottery_entrants(**request) if status.entrants_digest else ()
        return cls(status, winners, [rule.entrant_line(each.alias, each.tickets) for each in listed])

    @classmethod
    def parse(cls, saved: Mapping[str, Any]) -> Self:
        if bad := [line for line in saved["entrants"] if not _LINE.fullmatch(line)]:
            raise ValueError(f"{bad[0]!r} is not an alias and a number of tickets")
        return cls(
            ParseDict(saved["lottery"], pb.LotteryStatus(), ignore_unknown_fields=True),
            [ParseDict(each, pb.LotteryWinner(), ignore_unknown_fields=True) for each in saved["winners"]],
            list(saved["entrants"]),
        )

    def write(self, path: Path) -> None:
        path.write_text(to_json(self), encoding="utf-8")


class Noted(NamedTuple):
    """What the checker wrote down before the draw. Without it, a proof shows only that it is consistent."""

    commitments: Collection[str] = ()
    rules_commitments: Collection[str] = ()
    entrants_digest: str = ""
    alias: str = ""


@dataclass
class LotteryVerdict:
    lottery: pb.LotteryStatus
    faults: list[str] = field(default_factory=list)
    is_drawn: bool = False  # the seed is public, so the winners were worked out again
    verified: int = 0  # winners, with those who were replaced
    alias_tickets: int | None = None


def repeat_draw(proof: LotteryProof, noted: Noted) -> LotteryVerdict:
    status, entrants = proof.lottery, rule.EntrantList(proof.entrants)
    tiers = [
        rule.CommittedTier(*(getattr(tier, name) for name in rule.CommittedTier._fields))
        for tier in status.tiers
    ]
    verdict = LotteryVerdict(
        status, [*_promise_faults(status, tiers, noted), *_list_faults(status, entrants)]
    )
    if noted.alias and status.entrants_digest:
        held = (line.split() for line in entrants.lines if line.startswith(f"{noted.alias} "))
        verdict.alias_tickets = sum(int(tickets) for _, tickets in held)
        if not verdict.alias_tickets:
            verdict.faults.append(f"The alias {noted.alias} is not among the entrants.")
    if status.seed and not verdict.faults:
        verdict.is_drawn = True
        verdict.faults += _winner_faults(proof, tiers, entrants)
        verdict.verified = 0 if verdict.faults else len(proof.winners)
    return verdict


def _promise_faults(status: pb.LotteryStatus, tiers: list[rule.CommittedTier], noted: Noted) -> Iterator[str]:
    is_seed = re.fullmatch("[0-9a-f]{64}", status.seed)
    if status.seed and not (is_seed and rule.seed_commitment(status.seed) == status.commitment):
        yield "The seed does not match its commitment."
    rules = rule.rules_commitment(status.commitment, status.lottery_id, status.public_value_source, tiers)
    if rules != status.rules_commitment:
        yield "The tiers or the public value's source do not match the rules commitment."
    if any(tier.winners < 1 or tier.max_amount < tier.min_amount for tier in tiers):
        yield "A tier is one that no lottery can have."
    if status.public_value and not status.public_value_source:
        yield "A public value was mixed in, though the rules name none."
    if status.seed and status.public_value_source and not status.public_value:
        yield "The public value that the rules name was left out."
    for name, value, written in (
        ("seed's commitment", status.commitment, noted.commitments),
        ("rules commitment", status.rules_commitment, noted.rules_commitments),
        ("entrants' digest", status.entrants_digest, noted.entrants_digest.split()),
    ):
        if written and value not in written:
            yield f"The {name} is {value or 'missing'}, which is not what you noted."


def _list_faults(status: pb.LotteryStatus, entrants: rule.EntrantList) -> Iterator[str]:
    if not (status.entrants_digest or status.seed):
        return
    counts = len(entrants.lines), entrants.ticket_count
    if entrants.digest() != status.entrants_digest or counts != (status.entrant_count, status.ticket_count):
        yield "The entrants do not match their digest."
    if any(one == other for one, other in pairwise(line.partition(" ")[0] for line in entrants.lines)):
        yield "An entrant is listed twice."


def _winner_faults(
    proof: LotteryProof, tiers: list[rule.CommittedTier], entrants: rule.EntrantList
) -> Iterator[str]:
    status, count = proof.lottery, len(entrants.lines)
    places = rule.places_by_tier(tiers)
    tier_at = {place: tier for tier in tiers for place in places[tier.id][:count] if place < count}
    absent = sorted((each.replaced_number, each.place) for each in proof.winners if each.replaced_number)
    if [number for number, _ in absent] != list(range(1, len(absent) + 1)) or (
        len(absent) != status.replaced_count
    ):
        yield "The replacements are not numbered from 1 to the lottery's count of them."
        return
    for number, place in absent:
        if place in tier_at and (next_place := rule.replacement_place(tiers, number)) < count:
            tier_at[next_place] = tier_at[place]
    key = rule.draw_key(status.seed, status.rules_commitment, status.entrants_digest, status.public_value)
    order = list(islice(entrants.in_drawn_order(key), max(tier_at, default=-1) + 1))
    due = {(at, order[at], tier.id, rule.amount_at(key, at, tier)) for at, tier in tier_at.items()}
    told = [(each.place, each.alias, each.tier_id, each.amount) for each in proof.winners]
    if len(told) != len(set(told)):
        yield "A winner is listed twice."
    for verb, winners in (("is not listed", due.difference(told)), ("was not drawn so", set(told) - due)):
        for place, alias, tier_id, amount in sorted(winners):
            prize = f"{amount:,} in {tier_id}" if amount else tier_id
            yield f"{alias}, as the winner of {prize} at place {place}, {verb}."


def print_verdict(verdict: LotteryVerdict) -> None:
    """For one that has no faults."""
    status = verdict.lottery
    lines = [f"✓ The tiers of {status.lottery_id} match its rules commitment, {status.rules_commitment}."]
    if status.entrants_digest:
        closed = f"{counted(status.entrant_count, 'entrant')} at {moment(status.close_time)}"
        lines.append(f"✓ Its {closed} match their digest, {status.entrants_digest}.")
    if verdict.alias_tickets:
        lines.append(f"✓ Your alias holds {counted(verdict.alias_tickets, 'ticket')}.")
    if not verdict.is_drawn:
        state = enum_word(pb.LotteryState, status.state)
        lines.append(f"The lottery is {state}, and its seed is secret until every tier has been drawn.")
    else:
        lines.append(f"✓ The seed has the SHA-256 {status.commitment}.")
        if status.public_value:
            source = status.public_value_source
            lines.append(f"! Check for yourself that {status.public_value!r} is this: {source}")
        if status.replaced_count:
            lines.append(f"! The operator declared {counted(status.replaced_count, 'winner')} absent.")
        lines.append(f"Winners who come out the same: {verdict.verified:,}.")
    for line in lines:
        out.print(printable(line))
