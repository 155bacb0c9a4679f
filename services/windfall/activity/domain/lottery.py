"""A lottery's progress, its entrants and its winners.

open ──► closing ──► closed ──► drawing ──► drawn
  └─────────┴──────────┴──► cancelled
"""

import hashlib
import hmac
from typing import Literal, NamedTuple, Self

from windfall.errors import InvalidArgument, WrongLotteryState
from windfall.raffle.domain.lottery import CommittedTier, draw_key, rules_commitment, seed_commitment
from windfall.values import Micros
from windfall.values.lists import from_text
from windfall.values.prices import Price

ALIAS_DIGITS = 20


def ticket_key(lottery_id: str) -> str:
    """What stands for a lottery wherever a SKU's id does. It ends with a space, which no id can."""
    return f"{lottery_id} "


def is_ticket_key(sku_id: str) -> bool:
    return sku_id.endswith(" ")


class LotterySpec(NamedTuple):
    id: str
    campaign: str
    prices: tuple[Price, ...]
    max_tickets: int
    begins: Micros | None
    closes: Micros | None
    draws_at: Micros | None
    public_value_source: str
    invited_only: bool
    audience: tuple[str, ...]

    @property
    def draws_by_itself(self) -> bool:
        return self.draws_at is not None and not self.public_value_source

    def is_past_closing(self, now: Micros) -> bool:
        return self.closes is not None and now >= self.closes


class LotteryRun(NamedTuple):
    """All that a lottery has besides its definition. Its lock guards the definition and the winners too."""

    lottery_id: str
    id: str  # random, for the ids of its wins
    seed: str
    alias_key: str  # never revealed, or anyone could test a guess at an entrant's id
    tiers: str | None = None  # each CommittedTier, as JSON
    terms_fixed: bool = False
    state: Literal["open", "closing", "closed", "drawing", "drawn", "cancelled"] = "open"
    closed_at: Micros | None = None
    entrants_digest: str = ""
    entrant_count: int = 0
    ticket_count: int = 0
    public_value: str = ""
    drawn_tiers: int = 0  # a bit for each tier
    replacements: int = 0
    due_at: Micros | None = None  # when it next closes or draws by itself
    created_at: Micros = 0  # of its closing or its cancellation, by which the audit finds one that is stuck
    tried_at: Micros | None = None  # set while it is being closed or cancelled

    @property
    def committed_tiers(self) -> list[CommittedTier]:
        return list(from_text(CommittedTier, self.tiers))

    @property
    def drawn_tier_ids(self) -> set[str]:
        return {tier.id for bit, tier in enumerate(self.committed_tiers) if self.drawn_tiers >> bit & 1}

    def rules_commitment(self, spec: LotterySpec) -> str:
        commitment = seed_commitment(self.seed)
        return rules_commitment(commitment, spec.id, spec.public_value_source, self.committed_tiers)

    def draw_key(self, spec: LotterySpec) -> str:
        return draw_key(self.seed, self.rules_commitment(spec), self.entrants_digest, self.public_value)

    def alias_of(self, user_id: str) -> str:
        key = bytes.fromhex(self.alias_key)
        return hmac.digest(key, user_id.encode(), hashlib.sha256).hex()[:ALIAS_DIGITS]

    def shown_state(self, spec: LotterySpec, now: Micros) -> str:
        """It follows the clock, so the set times are exact even when the worker is late."""
        if self.state == "open" and spec.is_past_closing(now):
            return "closing"
        if self.state == "open" and spec.begins is not None and now < spec.begins:
            return "not_begun"
        return "cancelling" if self.state == "cancelled" and self.tried_at is not None else self.state

    def require_state(self, spec: LotterySpec, now: Micros, action: str, *states: str) -> None:
        if (state := self.shown_state(spec, now)) not in states:
            raise wrong_state(spec.id, action, state)

    def scheduled(self, spec: LotterySpec) -> Self:
        if self.state == "open":
            return self._replace(due_at=spec.closes)
        is_awaited = spec.draws_by_itself and self.state in ("closed", "drawing")
        return self._replace(due_at=spec.draws_at if is_awaited else None)

    def start_closing(self, now: Micros) -> Self:
        return self._replace(
            state="closing", terms_fixed=True, closed_at=now, due_at=None, created_at=now, tried_at=now
        )

    def start_cancelling(self, now: Micros) -> Self:
        return self.start_closing(now)._replace(state="cancelled", closed_at=self.closed_at or now)

    def with_public_value(self, spec: LotterySpec, value: str) -> Self:
        """Only a value that was named beforehand is taken. Whoever knew the seed could pick any other."""
        source, problem = spec.public_value_source, ""
        if value and not source:
            problem = "is only for a lottery whose public_value_source named it before anyone entered"
        elif source and not (value or self.public_value):
            problem = f"is required: give {source}"
        elif value and self.public_value and value != self.public_value:
            problem = f"must be {self.public_value!r}, with which a tier has been drawn"
        if problem:
            raise InvalidArgument(field="public_value", problem=problem)
        return self._replace(public_value=self.public_value or value)

    def with_drawn(self, tier_ids: set[str]) -> Self:
        tiers = self.committed_tiers
        drawn = self.drawn_tiers | sum(1 << bit for bit, tier in enumerate(tiers) if tier.id in tier_ids)
        state: Literal["drawn", "drawing"] = "drawn" if drawn.bit_count() == len(tiers) else "drawing"
        return self._replace(drawn_tiers=drawn, state=state)


def wrong_state(lottery_id: str, action: str, state: str, why: str = "") -> WrongLotteryState:
    message = f"can't {action} lottery {lottery_id!r}: {why or 'it is ' + state.replace('_', ' ')}"
    return WrongLotteryState(message, lottery_id=lottery_id, action=action, state=state)


class TierAward(NamedTuple):
    """A tier's award, as it was when the lottery was put."""

    lottery_id: str
    tier_id: str
    body: bytes


class EntryFence(NamedTuple):
    """Whether one user database still takes a lottery's entries. Every change of tickets locks it."""

    lottery_id: str
    is_closed: bool = False


class Entrant(NamedTuple):
    """One user's tickets in one lottery. Its lock guards the orders with which they entered."""

    lottery_id: str
    user_id: str
    alias: str
    entered: int = 0
    imported: int = 0
    unpaid: int = 0  # of orders under way. They count towards the limit, and are not in the draw.
    updated_at: Micros = 0

    @property
    def tickets(self) -> int:
        return self.entered + self.imported


class Winner(NamedTuple):
    lottery_id: str
    place: int
    tier_id: str
    user_id: str
    alias: str
    draw_id: str
    amount: int
    created_at: Micros
    replacement: int = 0  # which of the lottery's replacements took their prize away, from 1


class Replacement(NamedTuple):
    """The prize that was taken from an absent winner."""

    lottery_id: str
    number: int
    tier_id: str
    user_id: str
    draw_id: str
    reason: str
    created_at: Micros
    tried_at: Micros | None  # None once their win has been voided
