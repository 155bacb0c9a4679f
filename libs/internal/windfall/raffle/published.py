"""A version as it was published: its rules, its seed and its copies of the awards."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from windfall.api.award.v1.award_pb2 import Award, TermsReference, WebhookTerms
from windfall.raffle.codec import NO_AWARD
from windfall.raffle.domain.versions import Version
from windfall.values import Micros
from windfall.values.sizes import KIB

MAX_SMALL_TERMS_BYTES = 4 * KIB


@dataclass(frozen=True, eq=False)
class PublishedVersion:
    """A version, with its strategy, its number and its copies of the awards."""

    strategy_id: str
    number: int
    created_at: Micros
    version: Version
    awards: Mapping[str, Award]
    rules_commitment: str  # empty if release 0.1.0 published it
    stored_bytes: int  # of its plan and its awards

    @cached_property
    def compact_awards(self) -> dict[str, Award]:
        """The awards without the fields that only a display needs, since one is sent with every draw."""
        return {NO_AWARD.id: NO_AWARD} | {id: self._compact(award) for id, award in self.awards.items()}

    @cached_property
    def paid_units(self) -> frozenset[str]:
        return frozenset(payout.unit for payout in self.version.payouts.values())

    @cached_property
    def large_terms_bytes(self) -> dict[str, int]:
        """The size of each webhook's terms that are too large to copy into any number of draws."""
        sizes = {id: award.webhook.ByteSize() for id, award in self.awards.items()}
        return {id: size for id, size in sizes.items() if size > MAX_SMALL_TERMS_BYTES}

    def _compact(self, whole: Award) -> Award:
        award = without_display(whole)
        if award.id in self.large_terms_bytes:
            # The url goes too, so that release 0.1.0 can't deliver the win without its metadata.
            reference = TermsReference(strategy_id=self.strategy_id, version=self.number)
            award.webhook.CopyFrom(WebhookTerms(reference=reference))
        return Award.FromString(award.SerializeToString())  # a message keeps the memory of cleared fields

    @cached_property
    def max_roll_bytes(self) -> int:
        """About the most that a roll can take. Its decision can name a tree's every node, and every award."""
        plan, awards = self.version.plan, self.compact_awards
        return (
            max(award.ByteSize() for award in awards.values())
            + 2 * max(_bytes_of([prize.id]) for prize in (*plan.prizes, *plan.consolations))
            + max((_bytes_of(tree.nodes) for tree in plan.trees), default=0)
            + _bytes_of(awards)
        )

    @cached_property
    def stock_keys(self) -> set[tuple[str, str]]:
        return {(self.strategy_id, prize.award_id) for prize in self.version.plan.prizes if prize.limited}


def _bytes_of(texts: Iterable[str]) -> int:
    return sum(len(text.encode()) + 3 for text in texts)  # with each one's tag and length


def without_display(whole: Award) -> Award:
    """A copy of an award with only the fields that a win keeps."""
    award = Award()
    award.CopyFrom(whole)
    for field in ("description", "image", "metadata"):
        award.ClearField(field)
    return award
