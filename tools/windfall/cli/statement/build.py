"""Builds a statement: what the services' records say was owed, beside what the ledger says was paid."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo

from windfall.api.award.v1.award_pb2 import WIN_STATE_CLAIMED, Win
from windfall.cli.output import money
from windfall.client import Client
from windfall.errors import InvalidArgument
from windfall.registry import REPORTING
from windfall.values import MAX_BATCH

_ADDING = ("grant", "refund")  # the ledger's other operations take credit away


@dataclass(frozen=True)
class Flow:
    """brought_forward + funded = paid + returned + in_flight. `reversed` and `expired` were paid, and later
    taken back or lost."""

    unit: str
    flow: str
    brought_forward: int
    funded: int
    paid: int
    returned: int
    in_flight: int
    reversed: int
    expired: int


@dataclass(frozen=True)
class StatementNote:
    unit: str
    item: str
    amount: int


@dataclass(frozen=True)
class PrizeLine:
    award_id: str
    state: str
    count: int
    cost: int
    unit: str


@dataclass(frozen=True)
class SourceLine:
    """What one kind of source added to users' accounts, and took from them."""

    unit: str
    source: str
    added: int
    taken: int


@dataclass(frozen=True)
class Holding:
    """brought_forward + added - taken - expired = held_by_users, which is the liability."""

    unit: str
    held_by_companies: int
    brought_forward: int
    added: int
    taken: int
    expired: int
    held_by_users: int


@dataclass(frozen=True)
class ExpiringLine:
    """What users held at the period's end that can last be spent in one month."""

    unit: str
    month: str
    amount: int


@dataclass(frozen=True)
class Statement:
    campaign: str
    begins: str
    ends: str
    money: list[Flow]
    notes: list[StatementNote]
    prizes: list[PrizeLine]
    to_ship: list[Win]
    faults: list[str]
    sources: list[SourceLine]  # these two are only for a statement of no one campaign
    holdings: list[Holding]
    expiring: list[ExpiringLine]


class _Sums:
    """Every service's figures for a period, by name, unit and labels."""

    def __init__(
        self, client: Client, campaign: str, begins: datetime | None, ends: datetime | None, zone: str = ""
    ) -> None:
        self.amounts: Counter[tuple[str, ...]] = Counter()
        self.counts: Counter[tuple[str, ...]] = Counter()
        period: dict[str, Any] = {"begin_time": begins, "end_time": ends, "expiry_timezone": zone}
        # credit comes first, so the other services have already recorded whatever its ledger has paid.
        for service in REPORTING:
            summed = client.admin.sum_records(
                service=service, campaign=campaign, all_campaigns=not campaign, **period
            )
            period["end_time"] = self.ends = summed.end_time.ToDatetime(UTC)
            for figure in summed.figures:
                key = figure.name, figure.unit, *figure.labels
                self.amounts[key] += int(figure.amount)
                self.counts[key] += figure.count


def build_statement(
    client: Client,
    campaign: str,
    begins: datetime | None,
    ends: datetime | None,
    zone: str,
    *,
    with_parcels: bool = True,
) -> Statement:
    """The parcels that are to be shipped can be many, and reading each one's address is logged."""
    within = _Sums(client, campaign, begins, ends, zone)
    during = within.amounts
    if begins and begins > within.ends:
        raise InvalidArgument(field="--from", problem="is in the future")
    before = _Sums(client, campaign, None, begins).amounts if begins else Counter()
    to_date = before + during
    units = sorted({key[1] for key in to_date if key[0] != "wins"})
    return Statement(
        campaign,
        begins=begins.astimezone(ZoneInfo(zone)).isoformat(" ", "seconds") if begins else "",
        ends=within.ends.astimezone(ZoneInfo(zone)).isoformat(" ", "seconds"),
        money=[flow for unit in units for flow in _flows(unit, before, during)],
        notes=[note for unit in units for note in _notes(unit, to_date, during) if note.amount],
        prizes=_prizes(within),
        to_ship=list(
            client.award.list_deliveries(state=WIN_STATE_CLAIMED, campaign=campaign, page_size=MAX_BATCH)
            if campaign and with_parcels
            else ()
        ),
        faults=[fault for unit in units for fault in _imbalances(unit, to_date)],
        sources=[] if campaign else [line for unit in units for line in _sources(unit, during)],
        holdings=[] if campaign else [_holding(unit, before, during) for unit in units if unit],
        expiring=[
            ExpiringLine(key[1], key[2], amount)
            for key, amount in sorted((+during).items())
            if key[0] == "expiring"
        ],
    )


def still_owed(client: Client, campaign: str) -> tuple[list[PrizeLine], list[StatementNote]]:
    """The wins that are yet to be delivered, and the credit that is yet to reach an account."""
    sums = _Sums(client, campaign, None, None)
    unpaid = []
    for unit in sorted({key[1] for key in sums.amounts}):
        in_packets, in_flight = (
            _unclaimed(sums.amounts, unit),
            _flows(unit, Counter(), sums.amounts)[-1].in_flight,
        )
        unpaid += [
            StatementNote(unit, "in open packets", in_packets),
            StatementNote(unit, "on its way to accounts", in_flight - in_packets),
        ]
    undelivered = [
        line for line in _prizes(sums) if line.state in ("pending", "failed", "unclaimed", "claimed")
    ]
    return undelivered, [note for note in unpaid if note.amount > 0]


def _prizes(sums: _Sums) -> list[PrizeLine]:
    lines = (
        PrizeLine(key[2], key[3], count, sums.amounts[key], key[1])
        for key, count in sums.counts.items()
        if key[0] == "wins"
    )
    return sorted(lines, key=lambda each: (each.award_id, each.state))


def _sources(unit: str, sums: Counter[tuple[str, ...]]) -> list[SourceLine]:
    moved: Counter[tuple[str, bool]] = Counter()
    for _, _, kind, operation in (key for key in sums if key[:2] == ("entries", unit) and key[3] != "expire"):
        source = "clawback" if (kind, operation) == ("caller", "reclaim") else kind.replace("_", " ")
        amount = sums["entries", unit, kind, operation] - sums["company entries", unit, kind, operation]
        moved[source, operation in _ADDING] += amount
    sources = sorted({source for source, _ in +moved})
    return [SourceLine(unit, source, moved[source, True], moved[source, False]) for source in sources]


def _holding(unit: str, before: Counter[tuple[str, ...]], during: Counter[tuple[str, ...]]) -> Holding:
    forward, lines = sum(line.added - line.taken for line in _sources(unit, before)), _sources(unit, during)
    added, taken = sum(line.added for line in lines), sum(line.taken for line in lines)
    companies = sum(
        amount if key[3] in _ADDING else -amount
        for key, amount in (before + during).items()
        if key[:2] == ("company entries", unit)
    )
    forward, expired = forward - _expired(unit, before), _expired(unit, during)
    return Holding(unit, companies, forward, added, taken, expired, forward + added - taken - expired)


def _expired(unit: str, sums: Counter[tuple[str, ...]]) -> int:
    """Of users' credit."""
    kinds = {key[2] for key in sums if key[:2] == ("entries", unit)}
    return sum(
        sums["entries", unit, kind, "expire"] - sums["company entries", unit, kind, "expire"]
        for kind in kinds
    )


def _movements(sums: Counter[tuple[str, ...]], unit: str) -> dict[str, tuple[int, int, int, int, int]]:
    """Each flow's funded, paid, returned, reversed and expired."""

    def ledger(kind: str, operation: str = "grant") -> int:
        return sums["entries", unit, kind, operation]

    earned = sums["rewards", unit, "pending"] + sums["rewards", unit, "delivered"]
    won = sums["drawn", unit] + sums["compensated", unit] + sums["granted", unit] + sums["bought", unit]
    won += sums["rewarded awards", unit, "delivered"]
    of_packets = ledger("grab", "expire") + ledger("packet_return", "expire")
    return {
        "packets": (ledger("packet", "spend"), ledger("grab"), ledger("packet_return"), 0, of_packets),
        "prizes": (won, ledger("prize"), 0, ledger("void", "reclaim"), ledger("prize", "expire")),
        "rebates": (earned, ledger("rebate"), 0, ledger("reversal", "reclaim"), ledger("rebate", "expire")),
    }


def _flows(unit: str, before: Counter[tuple[str, ...]], during: Counter[tuple[str, ...]]) -> list[Flow]:
    lines = {}
    for name, (funded, paid, returned, *lost) in _movements(during, unit).items():
        opening = _movements(before, unit)[name]
        forward = opening[0] - opening[1] - opening[2]
        lines[name] = forward, funded, paid, returned, forward + funded - paid - returned, *lost
    return [Flow(unit, name, *line) for name, line in lines.items() if any(line)] + [
        Flow(unit, "total", *map(sum, zip(*lines.values(), strict=True)))
    ]


def _notes(
    unit: str, to_date: Counter[tuple[str, ...]], during: Counter[tuple[str, ...]]
) -> Iterator[StatementNote]:
    def net_spent(kind: str) -> int:
        return during["entries", unit, kind, "spend"] - during["entries", unit, kind, "refund"]

    yield StatementNote(unit, "in flight, in open packets", _unclaimed(to_date, unit))
    unpaid = during["rewards", unit, "unpaid"] + during["rewarded awards", unit, "unpaid"]
    yield StatementNote(unit, "rebates past the budget, unpaid", unpaid)
    yield from _shortfall_notes(unit, to_date, during)
    yield StatementNote(unit, "draws sold", net_spent("exchange"))
    yield StatementNote(unit, "items sold", net_spent("redeem"))
    yield StatementNote(unit, "tickets sold", net_spent("enter"))
    yield StatementNote(unit, "make-ups sold", net_spent("make_up"))
    yield StatementNote(unit, "awarded by hand", during["granted", unit])
    yield StatementNote(unit, "clawed back", during["entries", unit, "caller", "reclaim"])
    yield StatementNote(unit, "granted by callers", during["entries", unit, "caller", "grant"])
    yield StatementNote(unit, "granted by callers, and expired", during["entries", unit, "caller", "expire"])
    yield StatementNote(unit, "spent by callers, less refunds", net_spent("caller"))


def _shortfall_notes(
    unit: str, to_date: Counter[tuple[str, ...]], during: Counter[tuple[str, ...]]
) -> Iterator[StatementNote]:
    """What is left at the end of the period. Credit can pay a shortfall before rebate has recorded it."""
    paid = to_date["shortfall paid", unit, "within"] + to_date["shortfall paid", unit, "earlier"]
    left = to_date["shortfall", unit] - paid
    own = during["shortfall", unit] - during["shortfall paid", unit, "within"]
    yield StatementNote(unit, "reversals' shortfall", max(own, 0))
    yield StatementNote(unit, "earlier reversals' shortfall", max(left - own, 0))


def _unclaimed(to_date: Counter[tuple[str, ...]], unit: str) -> int:
    return _movements(to_date, unit)["packets"][0] - to_date["grabbed", unit] - to_date["left over", unit]


def _imbalances(unit: str, to_date: Counter[tuple[str, ...]]) -> Iterator[str]:
    packets, prizes, rebates = _movements(to_date, unit).values()
    excesses = {
        "packets gave out {} more than funded them": -_unclaimed(to_date, unit),
        "the ledger paid {} more than was grabbed": packets[1] - to_date["grabbed", unit],
        "the ledger returned {} more than was left over": packets[2] - to_date["left over", unit],
        "the ledger paid {} more than was won": prizes[1] - prizes[0],
        "the ledger paid {} more than was earned": rebates[1] - rebates[0],
    }
    return (fault.format(money(excess, unit)) for fault, excess in excesses.items() if excess > 0)
