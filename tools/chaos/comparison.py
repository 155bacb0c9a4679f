"""How the stored records differ from what the clients were told. It shares no logic with the services."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, TypeVar

from chaos.campaign import EXPIRING_AWARD
from chaos.history import PLAYER_PREFIX, History
from windfall import registry
from windfall.activity.tables import endings, quotas, sku_orders
from windfall.api.award.v1.award_pb2 import Address
from windfall.award.domain.wins import Win
from windfall.award.tables import restocks, wins
from windfall.client import Client
from windfall.credit.tables import accounts, shortfalls
from windfall.redpacket.tables import grabs, packets
from windfall.runtime.auditor import Auditor
from windfall.store import Table
from windfall.strategy.tables import stock

Row = TypeVar("Row", bound=tuple[Any, ...])

KINDS = ("lost", "doubled", "changed", "oversold", "against_a_freeze", "mislogged", "not_erased")


class Findings(dict[str, list[object]]):
    """The examples of each kind of difference."""

    def compare_records(self, told: Mapping[Any, object], stored: Mapping[Any, object]) -> None:
        self["lost"] += told.keys() - stored.keys()
        self["doubled"] += stored.keys() - told.keys()
        self["changed"] += [key for key in told.keys() & stored.keys() if told[key] != stored[key]]

    def compare_amounts(self, told: Counter[str], stored: Counter[str]) -> None:
        for key in told.keys() | stored.keys():
            if told[key] != stored[key]:
                self["lost" if told[key] > stored[key] else "doubled"].append((key, told[key], stored[key]))


def scan_rows(auditor: Auditor, service: str, table: Table[Row], *where: Any) -> Iterator[Row]:
    store = auditor.stores[service]
    for database in store.shards if table.place.slotted else [store.catalog]:
        with database.snapshot() as view:
            yield from view.scan(table, *where)


def has_work_to_come(auditor: Auditor) -> bool:
    """What no caller waits for: a ticket's expiry and return to stock, and the last step of an ending."""
    return (
        any(
            list(
                scan_rows(
                    auditor, "award", wins, wins.c.award_id == EXPIRING_AWARD, wins.c.state != "expired"
                )
            )
        )
        or any(list(scan_rows(auditor, "award", restocks, restocks.c.tried_at >= 0)))
        or any(list(scan_rows(auditor, "activity", endings, endings.c.tried_at >= 0)))
    )


def compare(history: History, auditor: Auditor, client: Client) -> Findings:
    """Every list is empty if nothing went wrong."""
    findings = Findings({kind: [] for kind in KINDS})
    findings["changed"] += history.contradictions
    findings["against_a_freeze"] += history.freezes.contradictions
    findings["against_a_freeze"] += [
        f"{each.user_id} is still frozen" for each in client.credit.list_frozen_users()
    ]
    stored_wins = _players_rows(auditor, "award", wins)
    _compare_grabs(findings, history, auditor)
    _compare_wins(findings, history, stored_wins)
    _compare_balances(findings, history, auditor)
    _compare_quotas(findings, history, auditor)
    _compare_limits(findings, history, auditor)
    _compare_log(findings, history, client)
    streets = {Address.FromString(win.address).street for win in stored_wins}
    findings["not_erased"] += (streets & history.erased_streets) | history.streets_seen_after_erasure
    return findings


def _players_rows(auditor: Auditor, service: str, table: Table[Any]) -> list[Any]:
    return [row for row in scan_rows(auditor, service, table) if row.user_id.startswith(PLAYER_PREFIX)]


def _compare_grabs(findings: Findings, history: History, auditor: Auditor) -> None:
    public_ids = {each.id: each.rain_id or each.id for each in scan_rows(auditor, "redpacket", packets)}
    rows = _players_rows(auditor, "redpacket", grabs)
    stored = {(public_ids[grab.packet_id], grab.user_id): grab.amount for grab in rows}
    told = {(packet, user): amount for packet, won in history.grabs.items() for user, amount in won.items()}
    findings.compare_records(told, stored)
    findings["doubled"] += ["a second grab"] * (len(rows) - len(stored))


def _compare_wins(findings: Findings, history: History, stored: list[Win]) -> None:
    told = history.draws | history.grants
    findings.compare_records(
        told,
        {win.draw_id: (win.user_id, win.award_id, win.amount * (win.kind == "credit")) for win in stored},
    )
    codes = Counter(win.code for win in stored if win.code)  # a voided win keeps one that it has shown
    findings["doubled"] += [code for code, times in codes.items() if times > 1]
    findings["oversold"] += [win.draw_id for win in stored if win.code in history.withdrawn_codes]
    findings.compare_records(
        {id: void.due for id, void in history.voids.items()},
        {win.draw_id: win.amount for win in stored if win.state == "voided"},
    )
    findings["changed"] += [
        id for id, void in history.voids.items() if void.due != told[id][2] + history.compensations[id]
    ]


def _compare_balances(findings: Findings, history: History, auditor: Auditor) -> None:
    balances = history.balances.copy()
    for packet_id, (funder, total, shares) in history.packets.items():  # all have been closed
        won = history.grabs[packet_id]
        balances[funder] += total - sum(won.values())
        if len(won) > shares or sum(won.values()) > total:
            findings["oversold"].append(packet_id)
    # Credit that comes back pays a shortfall, and no caller is told. What isn't owed must have been paid.
    unpaid = {row.source_id: row.unpaid for row in _players_rows(auditor, "credit", shortfalls)}
    for id, (user, amount, may_be_written_off) in history.shortfalls.items():
        balances[user] -= amount - unpaid.get(id, amount)
        findings["lost"] += [id] * (id not in unpaid and not may_be_written_off)
    findings["doubled"] += [
        id
        for id, left in unpaid.items()
        if left > (told.amount if (told := history.shortfalls.get(id)) else 0)
    ]
    stored = {account.user_id: account.balance for account in _players_rows(auditor, "credit", accounts)}
    findings.compare_amounts(balances, Counter(stored))


def _compare_quotas(findings: Findings, history: History, auditor: Auditor) -> None:
    left: Counter[str] = Counter()
    for quota in _players_rows(auditor, "activity", quotas):
        left[quota.user_id] += quota.granted - quota.lasting_used
    findings.compare_amounts(history.draws_left, left)


def _compare_limits(findings: Findings, history: History, auditor: Auditor) -> None:
    restocked = {id for id, void in history.voids.items() if void.restocked}
    taken = Counter(award_id for id, (_, award_id, _) in history.draws.items() if id not in restocked)
    del taken[EXPIRING_AWARD]  # all have expired
    stored = {
        row.award_id: row.taken for row in scan_rows(auditor, "strategy", stock) if row.total is not None
    }
    findings.compare_amounts(Counter({id: taken[id] for id in ("lamp", EXPIRING_AWARD)}), Counter(stored))
    taken["budget"] = history.from_budget
    taken += Counter(
        order.sku_id for order in scan_rows(auditor, "activity", sku_orders) if order.state == "completed"
    )
    findings["oversold"] += [
        (name, taken[name], limit) for name, limit in history.limits.items() if taken[name] > limit
    ]


def _compare_log(findings: Findings, history: History, client: Client) -> None:
    found: dict[tuple[str, str], list[str]] = defaultdict(list)
    for service in registry.AUDITED:
        for entry in client.admin.list_log_entries(service=service, page_size=1000):
            for key in {("", entry.reason), (entry.action, entry.reason), (entry.action, entry.subject)}:
                found[key].append(entry.action)
    findings["mislogged"] += [
        (key, allowed, found[key])
        for key, allowed in history.log_entries.items()
        if len(found[key]) not in allowed
    ]
