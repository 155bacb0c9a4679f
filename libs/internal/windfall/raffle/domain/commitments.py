"""The hash that binds a version's seed to its odds, its rules and its awards.

Users keep these hashes, and other verifiers recompute them from docs/fairness.md. So the values that are
hashed, and their order, must never change. To cover more, add a form with another label.
"""

import hashlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

_LABEL = "windfall.rules.v1"


class CommittedAward(NamedTuple):
    """What a user can see of an award's worth. Its cost and its webhook are private, so they are left out."""

    id: str
    kind: str
    title: str
    description: str
    image: str
    unit: str
    min_amount: int
    max_amount: int
    claim_within_seconds: int
    metadata: Mapping[str, str]


def rules_commitment(
    seed_commitment: str, strategy_id: str, number: int, plan_json: str, awards: Collection[CommittedAward]
) -> str:
    """`plan_json` is the stored text. Writing a plan out again would add the fields of a later release."""
    values: list[str | int] = [_LABEL, seed_commitment, strategy_id, number, plan_json, len(awards)]
    for award in sorted(awards, key=lambda each: each.id):  # code points sort as their UTF-8 does
        values += _award_values(award)
    return hash_values(values)


def hash_values(values: Iterable[str | int]) -> str:
    texts = [str(value).encode() for value in values]
    return hashlib.sha256(b"".join(len(text).to_bytes(4) + text for text in texts)).hexdigest()


def _award_values(award: CommittedAward) -> Iterator[str | int]:
    yield from (award.id, award.kind, award.title, award.description, award.image)
    yield from (award.unit, award.min_amount, award.max_amount, award.claim_within_seconds)
    yield len(award.metadata)
    for pair in sorted(award.metadata.items()):
        yield from pair
