"""The rule of a lottery's draw, and what its proof catches."""

import hashlib
from collections import Counter
from copy import deepcopy
from itertools import islice
from random import Random

import pytest

from windfall.api.activity.v1 import lottery_pb2 as pb
from windfall.cli.verify.lottery import LotteryProof, Noted, repeat_draw
from windfall.raffle.domain.lottery import EntrantList

SEED, VALUE = "ab" * 32, "3141.59"
TIERS = [
    ("first", 1, "car", "physical", "一等奖", "", 0, 0),
    ("second", 2, "cash", "credit", "", "CNY", 5, 9),
]


def h(*values):
    texts = [str(value).encode() for value in values]
    return hashlib.sha256(b"".join(len(text).to_bytes(4, "big") + text for text in texts)).hexdigest()


def by_the_manual(key, tickets):
    """Step 5 of docs/lottery.md, done the slow way."""
    drum = [alias for alias in sorted(tickets) for _ in range(tickets[alias])]
    for place in range(len(tickets)):
        yield (winner := drum[int(h(key, "place", place), 16) % len(drum)])
        drum = [alias for alias in drum if alias != winner]


def some_tickets(count):
    random = Random(count)
    return {random.randbytes(10).hex(): random.randint(1, 5) for _ in range(count)}


def listed(tickets):
    return [f"{alias} {count}" for alias, count in tickets.items()]


@pytest.fixture
def proof():
    """Made from the manual alone. The winner at place 1 was absent."""
    tickets, commitment = some_tickets(8), hashlib.sha256(bytes.fromhex(SEED)).hexdigest()
    rules = h("windfall.lottery.rules.v1", commitment, "party", "the index", 2, *TIERS[0], *TIERS[1])
    digest = hashlib.sha256("".join(f"{line}\n" for line in sorted(listed(tickets))).encode()).hexdigest()
    key = h("windfall.lottery.draw.v1", SEED, rules, digest, VALUE)
    names = [field.name for field in pb.TierStatus.DESCRIPTOR.fields]
    status = pb.LotteryStatus(
        lottery_id="party",
        commitment=commitment,
        rules_commitment=rules,
        tiers=[dict(zip(names, tier, strict=False)) for tier in TIERS],
        public_value_source="the index",
        entrants_digest=digest,
        entrant_count=8,
        ticket_count=sum(tickets.values()),
        public_value=VALUE,
        seed=SEED,
        replaced_count=1,
    )
    winners = [
        pb.LotteryWinner(
            place=place,
            alias=alias,
            tier_id="second" if place else "first",
            amount=place and 5 + int(h(key, "amount", place), 16) % 5,
            replaced_number=int(place == 1),
        )
        for place, alias in enumerate(islice(by_the_manual(key, tickets), 4))
    ]
    return LotteryProof(status, winners, listed(tickets))


@pytest.mark.parametrize("count", [0, 1, 2, 7, 8, 9, 100])
def test_every_entrant_gets_one_place_as_the_manual_says(count):
    tickets = some_tickets(count)
    assert list(EntrantList(listed(tickets)).in_drawn_order("key")) == list(by_the_manual("key", tickets))


def test_a_ticket_is_a_chance():
    entrants = EntrantList(["a 1", "b 3", "c 6"])
    firsts = Counter(next(entrants.in_drawn_order(str(key))) for key in range(5000))
    assert [firsts[alias] / 5000 for alias in "abc"] == pytest.approx([0.1, 0.3, 0.6], abs=0.02)


def test_a_proof_that_follows_the_manual_verifies(proof):
    alias, tickets = proof.entrants[0].split()
    noted = Noted(
        [proof.lottery.commitment], [proof.lottery.rules_commitment], proof.lottery.entrants_digest, alias
    )
    verdict = repeat_draw(proof, noted)
    assert (verdict.faults, verdict.verified, verdict.alias_tickets) == ([], 4, int(tickets))


@pytest.mark.parametrize(
    ("alter", "fault"),
    [
        (lambda p: setattr(p.lottery, "seed", "cd" * 32), "seed does not match"),
        (lambda p: setattr(p.lottery, "seed", "not hex"), "seed does not match"),
        (lambda p: setattr(p.lottery, "public_value", "3141.60"), "was not drawn so"),
        (lambda p: setattr(p.lottery, "public_value", ""), "was left out"),
        (lambda p: setattr(p.lottery.tiers[1], "winners", 3), "rules commitment"),
        (lambda p: setattr(p.lottery, "replaced_count", 0), "replacements"),
        (lambda p: p.entrants.pop(), "do not match their digest"),
        (lambda p: p.entrants.append(p.entrants[0]), "listed twice"),
        (lambda p: p.winners.pop(), "is not listed"),
        (lambda p: p.winners.append(deepcopy(p.winners[0])), "listed twice"),
        (lambda p: setattr(p.winners[0], "alias", "0" * 20), "was not drawn so"),
        (lambda p: setattr(p.winners[2], "amount", 10), "was not drawn so"),
        (lambda p: setattr(p.winners[3], "tier_id", "first"), "was not drawn so"),
    ],
)
def test_an_altered_proof_is_caught(proof, alter, fault):
    alter(proof)
    verdict = repeat_draw(proof, Noted())
    assert fault in " ".join(verdict.faults) and verdict.verified == 0


@pytest.mark.parametrize(
    "noted", [Noted(["0"]), Noted((), ["0"]), Noted(entrants_digest="0"), Noted(alias="0")]
)
def test_so_is_one_that_differs_from_what_was_noted(proof, noted):
    assert len(repeat_draw(proof, noted).faults) == 1
