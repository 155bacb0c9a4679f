"""The strategy service's tables. All are in the catalog, so an outcome commits with the stock that it takes.

Locks are taken on strategies first, then on prizes' own stock, then on shared stock, and then on `slices`,
which holds the allowances of budgets.
"""

from typing import NamedTuple, Self

from windfall.allowances import allowance_table
from windfall.api.strategy.v1 import strategy_pb2 as pb
from windfall.errors import StockBelowTaken
from windfall.raffle.domain.draws import Picker
from windfall.raffle.domain.release import Supply
from windfall.raffle.domain.reservations import Reservation
from windfall.raffle.releases import RELEASE_JSON
from windfall.store import Key, Schema
from windfall.store.catalog import Catalog
from windfall.values import Micros


class CurrentVersionRow(NamedTuple):
    """A strategy's current version."""

    strategy_id: str
    version: int


class VersionRow(NamedTuple):
    strategy_id: str
    version: int
    plan: str
    digest: str  # of the plan and the award copies: a put that repeats it needs no new version
    seed: bytes
    created_at: Micros
    retired_at: Micros | None = None


class RevealRow(NamedTuple):
    """Marks a version's seed as public."""

    strategy_id: str
    version: int
    created_at: Micros


class RulesCommitmentRow(NamedTuple):
    """Stored with its version, so that a later change of the plan or the awards shows. 0.1.0 stored none."""

    strategy_id: str
    version: int
    commitment: str


class AwardCopyRow(NamedTuple):
    """An award as it was when the version was published."""

    strategy_id: str
    version: int
    award_id: str
    body: bytes


def shared_key(stock_id: str) -> Key:
    """A shared stock's row belongs to no strategy."""
    return "", stock_id


class StockRow(NamedTuple):
    strategy_id: str
    award_id: str
    total: int | None  # None once the limit is lifted; the row stays, for `taken` and for older versions
    taken: int = 0
    release: str = "null"  # as JSON
    stock_id: str = ""  # the shared stock that counts in its place. Its own then has nothing left.

    @property
    def counting_key(self) -> Key:
        return shared_key(self.stock_id) if self.stock_id else (self.strategy_id, self.award_id)

    @property
    def left(self) -> int | None:
        return None if self.total is None else self.total - self.taken

    @property
    def supply(self) -> Supply | None:
        return None if self.total is None else Supply(self.total, RELEASE_JSON.validate_json(self.release))

    def available(self, now: Micros) -> int | None:
        return supply.available(self.taken, now) if (supply := self.supply) else None

    def with_supply(self, supply: Supply | None) -> Self:
        if supply and supply.total < self.taken:
            raise StockBelowTaken(id=self.award_id, stock=supply.total, taken=self.taken)
        total, release = (supply.total, supply.release) if supply else (None, None)
        return self._replace(total=total, release=RELEASE_JSON.dump_json(release).decode())


class OutcomeRow(NamedTuple):
    """The outcome of a draw that depended on stock or a budget, or might have. It never changes."""

    draw_id: str
    strategy_id: str
    version: int
    activity_id: str
    user_id: str
    draw_number: int
    earlier_today: int
    prize_id: str
    award_id: str
    amount: int
    picker: Picker
    candidate_id: str
    failed_rules: str  # one on each line, as are sold_out and over_budget
    stock_taken: bool
    sold_out: str
    over_budget: str
    charged_campaign: str  # whose budget paid the amount, if any
    charged_unit: str
    created_at: Micros
    stock_id: str = ""  # the shared stock that it took from, if any

    @property
    def stock_key(self) -> Key:
        return shared_key(self.stock_id) if self.stock_id else (self.strategy_id, self.award_id)


class StockReturnRow(NamedTuple):
    """The unit that a draw took is back in stock."""

    draw_id: str
    strategy_id: str  # with the next field, the key of the stock
    award_id: str
    created_at: Micros


class BlacklistRow(NamedTuple):
    strategy_id: str
    user_id: str
    created_at: Micros


schema = Schema("windfall.strategy")

strategies = Catalog(schema, "strategies", pb.Strategy)
stocks = Catalog(schema, "stocks", pb.Stock)
current_versions = schema.catalog("heads", CurrentVersionRow, key=("strategy_id",))
versions = schema.catalog("versions", VersionRow, key=("strategy_id", "version"), text=("plan",))
reveals = schema.catalog("reveals", RevealRow, key=("strategy_id", "version"))
rules_commitments = schema.catalog("rules_commitments", RulesCommitmentRow, key=("strategy_id", "version"))
award_copies = schema.catalog("award_copies", AwardCopyRow, key=("strategy_id", "version", "award_id"))
stock = schema.catalog("stock", StockRow, key=("strategy_id", "award_id"), text=("release",))
outcomes = schema.catalog(
    "outcomes",
    OutcomeRow,
    key=("draw_id",),
    text=("failed_rules", "sold_out", "over_budget"),
    indexes=[("created_at",)],
)
stock_returns = schema.catalog("stock_returns", StockReturnRow, key=("draw_id",), indexes=[("created_at",)])
reservations = schema.catalog("reservations", Reservation, key=("order_id",), indexes=[("updated_at",)])
allowances = allowance_table(schema)
blacklist = schema.catalog("blacklist", BlacklistRow, key=("strategy_id", "user_id"))
