"""A statement: what the services' records say was owed, beside what the ledger says was paid."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo

from windfall.api.award.v1.award_pb2 import WIN_STATE_CLAIMED, Win
from windfall.client import Client
from windfall.errors import InvalidArgument
from windfall.registry import REPORTING


@dataclass(frozen=True)
class Flow:
    """brought_forward + funded = paid + returned + in_flight. What is reversed had been paid."""

    unit: str
    flow: str
    brought_forward: int
    funded: int
    paid: int
    returned: int
    in_flight: int
    reversed: int


@dataclass(frozen=True)
class Note:
    unit: str
    item: str
    amount: int


@dataclass(frozen=True)
class Prizes:
    award_id: str
    state: str
    count: int
    cost: int
    unit: str


@dataclass(frozen=True)
class Statement:
    campaign: str
    begins: str
    ends: str
    money: list[Flow]
    notes: list[Note]
    prizes: list[Prizes]
    to_ship: list[Win]
    faults: list[str]


class _Sums:
    """Every service's figures for a period, by name, unit and labels."""

    def __init__(self, client: Client, campaign: str, begins: datetime | None, ends: datetime | None) -> None:
        self.amounts: Counter[tuple[str, ...]] = Counter()
        self.counts: Counter[tuple[str, ...]] = Counter()
        period: dict[str, Any] = {"begin_time": begins, "end_time": ends}
        # credit comes first, so the other services have already recorded whatever its ledger has paid.
        for service in REPORTING:
            summed = client.admin.sum_records(service=service, campaign=campaign, **period)
            period["end_time"] = self.ends = summed.end_time.ToDatetime(UTC)
            for figure in summed.figures:
                key = figure.name, figure.unit, *figure.labels
                self.amounts[key] += int(figure.amount)
                self.counts[key] += figure.count


def draw_up(
    client: Client, campaign: str, begins: datetime | None, ends: datetime | None, zone: str
) -> Statement:
    within = _Sums(client, campaign, begins, ends)
    now = within.amounts
    if begins and begins > within.ends:
        raise InvalidArgument(field="--from", problem="is in the future")
    before = _Sums(client, campaign, None, begins).amounts if begins else Counter()
    ever = before + now
    units = sorted({key[1] for key in ever if key[0] != "wins"})
    return Statement(
        campaign,
        begins=begins.astimezone(ZoneInfo(zone)).isoformat(" ", "seconds") if begins else "",
        ends=within.ends.astimezone(ZoneInfo(zone)).isoformat(" ", "seconds"),
        money=[flow for unit in units for flow in _flows(unit, before, now)],
        notes=[note for unit in units for note in _notes(unit, ever, now) if note.amount],
        prizes=sorted(
            (
                Prizes(key[2], key[3], n, now[key], key[1])
                for key, n in within.counts.items()
                if key[0] == "wins"
            ),
            key=lambda each: (each.award_id, each.state),
        ),
        to_ship=list(
            client.award.list_deliveries(state=WIN_STATE_CLAIMED, campaign=campaign, page_size=1000)
        ),
        faults=[fault for unit in units for fault in _faults(unit, ever)],
    )


def _movements(sums: Counter[tuple[str, ...]], unit: str) -> dict[str, tuple[int, int, int, int]]:
    """Each flow's funded, paid, returned and reversed."""

    def ledger(kind: str, operation: str = "grant") -> int:
        return sums["entries", unit, kind, operation]

    earned = sums["rewards", unit, "pending"] + sums["rewards", unit, "delivered"]
    return {
        "packets": (ledger("packet", "spend"), ledger("grab"), ledger("packet_return"), 0),
        "prizes": (sums["drawn", unit] + sums["compensated", unit], ledger("prize"), 0, 0),
        "rebates": (earned, ledger("rebate"), 0, ledger("reversal", "reclaim")),
    }


def _flows(unit: str, before: Counter[tuple[str, ...]], now: Counter[tuple[str, ...]]) -> list[Flow]:
    lines = {}
    for name, (funded, paid, returned, reversed) in _movements(now, unit).items():
        earlier = _movements(before, unit)[name]
        forward = earlier[0] - earlier[1] - earlier[2]
        lines[name] = forward, funded, paid, returned, forward + funded - paid - returned, reversed
    return [Flow(unit, name, *line) for name, line in lines.items() if any(line)] + [
        Flow(unit, "total", *map(sum, zip(*lines.values(), strict=True)))
    ]


def _notes(unit: str, ever: Counter[tuple[str, ...]], now: Counter[tuple[str, ...]]) -> Iterator[Note]:
    def net_spent(kind: str) -> int:
        return now["entries", unit, kind, "spend"] - now["entries", unit, kind, "refund"]

    yield Note(unit, "in flight, in open packets", _unclaimed(ever, unit))
    yield Note(unit, "rebates past the budget, unpaid", now["rewards", unit, "unpaid"])
    yield Note(unit, "reversals' shortfall", now["shortfall", unit])
    yield Note(unit, "draws sold", net_spent("exchange"))
    yield Note(unit, "granted by callers", now["entries", unit, "caller", "grant"])
    yield Note(unit, "spent by callers, less refunds", net_spent("caller"))


def _unclaimed(ever: Counter[tuple[str, ...]], unit: str) -> int:
    return _movements(ever, unit)["packets"][0] - ever["grabbed", unit] - ever["left over", unit]


def _faults(unit: str, ever: Counter[tuple[str, ...]]) -> Iterator[str]:
    packets, prizes, rebates = _movements(ever, unit).values()
    excesses = {
        "packets gave out {} more than funded them": -_unclaimed(ever, unit),
        "the ledger paid {} more than was grabbed": packets[1] - ever["grabbed", unit],
        "the ledger returned {} more than was left over": packets[2] - ever["left over", unit],
        "the ledger paid {} more than was won": prizes[1] - prizes[0],
        "the ledger paid {} more than was earned": rebates[1] - rebates[0],
    }
    return (fault.format(f"{excess:,} {unit}") for fault, excess in excesses.items() if excess > 0)
