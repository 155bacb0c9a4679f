"""What the clients were told. It shares no logic with the services."""

from collections import Counter, defaultdict
from typing import NamedTuple

from chaos.campaign import POINTS
from chaos.freezes import Freezes
from windfall.errors import WindfallError

# A probe may give up on a call, and records nothing. So only the workload's users are compared.
PLAYER_PREFIX = "player-"


class Void(NamedTuple):
    due: int  # the credit that was to be taken back
    restocked: bool


class Shortfall(NamedTuple):
    user: str
    amount: int
    may_be_written_off: bool  # as release 0.1.0 does


class Redemption(NamedTuple):
    user: str
    item_id: str
    draw_ids: tuple[str, ...]


class History:
    def __init__(self) -> None:
        self.is_upgraded = True  # no replica of release 0.1.0 will run again
        self.limits: dict[str, int] = {}  # of a prize's stock, a SKU's stock and the budget
        self.answered = self.succeeded = 0  # operations
        self.answered_to_crowd = 0  # a part of those
        self.calls: Counter[str] = Counter()  # by RPC
        self.successes: Counter[str] = Counter()  # by RPC
        self.retries: Counter[str] = Counter()  # by reason
        self.balances: Counter[str] = Counter()  # by user
        self.other_credit: Counter[tuple[str, str]] = Counter()  # by user and unit, with what has expired
        self.stars_by_time: Counter[int] = Counter()  # granted less spent, by when they expire
        self.draws_left: Counter[str] = Counter()  # by user
        self.packets: dict[str, tuple[str, int, int]] = {}  # by id: funder, total and shares
        self.grabs: dict[str, dict[str, int]] = defaultdict(dict)  # amounts, by packet and user
        self.draws: dict[str, tuple[str, str, int]] = {}  # by id: user, award and amount
        self.grants: dict[str, tuple[str, str, int]] = {}  # the same, of the awards that were given by hand
        self.bought: dict[str, tuple[str, str, int]] = {}  # the same, of those that the shop sold
        self.rewarded: dict[str, tuple[str, str, int]] = {}  # the same, of those that rebates gave
        self.redemptions: dict[str, Redemption] = {}  # by order
        self.cancelled_orders: set[str] = set()
        self.lottery_balances: Counter[str] = Counter()  # by entrant, none of whom is a player
        self.replaced_wins: set[str] = set()
        self.codes_for_sale = 0
        self.compensations: Counter[str] = Counter()  # by win
        self.voids: dict[str, Void] = {}  # by win
        self.shortfalls: dict[str, Shortfall] = {}  # by takeback or voided win
        self.refunded_orders: set[str] = set()
        self.withdrawn_codes: set[str] = set()
        self.from_budget = 0
        self.freezes = Freezes()
        self.streets: dict[str, set[str]] = defaultdict(set)  # of each user's claims
        self.erased_streets: set[str] = set()
        self.streets_seen_after_erasure: set[str] = set()
        self.log_entries: dict[tuple[str, str], range] = {}  # how many there may be
        self.contradictions: list[object] = []  # requests that got two answers which can't both be true
        self.internal_errors: list[str] = []

    @property
    def answered_without_crowd(self) -> int:
        return self.answered - self.answered_to_crowd

    def record_retry(self, rpc: str, error: WindfallError) -> None:
        self.retries[error.reason] += 1
        if error.reason == "INTERNAL":
            self.internal_errors.append(f"{rpc} failed as INTERNAL: {error}")

    def add_credit(self, user: str, unit: str, amount: int) -> None:
        if unit == POINTS:
            self.balances[user] += amount
        else:
            self.other_credit[user, unit] += amount

    def record_packet(self, packet_id: str, funder: str, total: int, shares: int) -> None:
        self.balances[funder] -= total
        self.packets[packet_id] = funder, total, shares

    def record_grab(self, packet_id: str, user: str, amount: int) -> None:
        won = self.grabs[packet_id]
        if amount and user not in won:
            won[user] = amount
            self.balances[user] += amount
        elif won.get(user, 0) != amount:
            self.contradictions.append((packet_id, user))

    def record_draw(self, draw_id: str, user: str, award_id: str, amount: int) -> bool:
        """Returns whether it is new."""
        if draw_id in self.draws:
            self.contradictions += [draw_id] * (self.draws[draw_id] != (user, award_id, amount))
            return False
        self.draws[draw_id] = user, award_id, amount
        self.draws_left[user] -= 1
        self.balances[user] += amount
        self.from_budget += amount
        return True

    def record_takeback(
        self, id: str, user: str, recovered: int, shortfall: int, *, may_be_written_off: bool = False
    ) -> None:
        self.balances[user] -= recovered
        if shortfall:
            self.shortfalls[id] = Shortfall(user, shortfall, may_be_written_off)

    def expect_log_entries(self, action: str, mark: str, count: int, *, or_more: int = 0) -> None:
        """`mark` is their reason or their subject. An empty `action` stands for any."""
        self.log_entries[action, mark] = range(count, count + or_more + 1)

    def count_wins(self) -> tuple[int, int]:
        """The number of winning grabs, and the number of draws."""
        return sum(map(len, list(self.grabs.values()))), len(self.draws)
