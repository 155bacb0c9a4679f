"""How a lottery's winners follow from its seed, its rules, its entrants and its public value.

The entrants are put in one random order, and a prize belongs to a place in that order. So neither the order
in which tiers are drawn, nor a replacement, can change who wins another prize.

Other verifiers follow docs/lottery.md, so the values that are hashed, and their order, must never change.
"""

import hashlib
from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, count
from typing import Any, NamedTuple

from windfall.raffle.domain.commitments import hash_values

_RULES_LABEL, _DRAW_LABEL = "windfall.lottery.rules.v1", "windfall.lottery.draw.v1"


class CommittedTier(NamedTuple):
    """What a lottery promises of one tier."""

    id: str
    winners: int
    award_id: str
    award_kind: str
    award_title: str
    unit: str
    min_amount: int
    max_amount: int


def seed_commitment(seed: str) -> str:
    return hashlib.sha256(bytes.fromhex(seed)).hexdigest()


def rules_commitment(commitment: str, lottery_id: str, source: str, tiers: Sequence[CommittedTier]) -> str:
    promised: list[Any] = [value for tier in tiers for value in tier]
    return hash_values([_RULES_LABEL, commitment, lottery_id, source, len(tiers), *promised])


def draw_key(seed: str, rules: str, entrants_digest: str, public_value: str) -> str:
    return hash_values([_DRAW_LABEL, seed, rules, entrants_digest, public_value])


def places_by_tier(tiers: Sequence[CommittedTier]) -> dict[str, range]:
    ends = accumulate(tier.winners for tier in tiers)
    return {tier.id: range(end - tier.winners, end) for tier, end in zip(tiers, ends, strict=True)}


def replacement_place(tiers: Sequence[CommittedTier], number: int) -> int:
    """The place of the entrant who gets the prize in a lottery's replacement with this number, from 1."""
    return sum(tier.winners for tier in tiers) + number - 1


def amount_at(key: str, place: int, tier: CommittedTier) -> int:
    return tier.min_amount + _roll(key, "amount", place, tier.max_amount - tier.min_amount + 1)


def entrant_line(alias: str, tickets: int) -> str:
    return f"{alias} {tickets}"


class EntrantList:
    """One line for each entrant, in order of alias. A million take about 100 MB."""

    def __init__(self, lines: Iterable[str]) -> None:
        self.lines = sorted(lines)
        self._tickets = array("q", (int(line.rpartition(" ")[2]) for line in self.lines))
        self.ticket_count = sum(self._tickets)

    def digest(self) -> str:
        hashed = hashlib.sha256()
        for line in self.lines:
            hashed.update(f"{line}\n".encode())
        return hashed.hexdigest()

    def in_drawn_order(self, key: str) -> Iterator[str]:
        """The aliases, place by place. Each place goes to one ticket of those who have no place yet."""
        left = _TicketsLeft(self._tickets)
        for place in count():
            if not left.total:
                return
            index = left.take_holder(_roll(key, "place", place, left.total))
            yield self.lines[index].rpartition(" ")[0]


class _TicketsLeft:
    """A Fenwick tree, so that finding and removing a ticket's holder takes no walk along the list."""

    def __init__(self, tickets: Sequence[int]) -> None:
        self._tickets, self.total = tickets, sum(tickets)
        self._sums = sums = array("q", chain([0], tickets))
        for node in range(1, len(sums)):
            if (parent := node + (node & -node)) < len(sums):
                sums[parent] += sums[node]

    def take_holder(self, ticket: int) -> int:
        sums, index = self._sums, 0
        for power in reversed(range(len(sums).bit_length())):
            if (node := index + (1 << power)) < len(sums) and sums[node] <= ticket:
                index, ticket = node, ticket - sums[node]
        held, node = self._tickets[index], index + 1
        self.total -= held
        while node < len(sums):
            sums[node] -= held
            node += node & -node
        return index


def _roll(key: str, purpose: str, place: int, below: int) -> int:
    """The hash has 256 bits, so the remainder's bias is too small to matter."""
    return int(hash_values([key, purpose, place]), 16) % below
