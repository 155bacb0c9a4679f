"""How the stored records differ from what the clients were told. It shares no logic with the services."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, TypeVar

from chaos.campaign import CODE_ITEM, EXPIRING_AWARD, ITEMS, POINTS, STARS
from chaos.history import PLAYER_PREFIX, History
from windfall import registry
from windfall.activity.tables import endings, quotas, replacements, sku_orders
from windfall.activity.tables import stock as sku_stock
from windfall.api.award.v1.award_pb2 import Address
from windfall.award.domain.wins import Win
from windfall.award.tables import restocks, wins
from windfall.client import Client
from windfall.credit.tables import accounts, entries, lots, shortfalls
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

    def compare_amounts(self, told: Counter[Any], stored: Counter[Any]) -> None:
        for key in told.keys() | stored.keys():
            if told[key] != stored[key]:
                self["lost" if told[key] > stored[key] else "doubled"].append((key, told[key], stored[key]))


def scan_rows(auditor: Auditor, service: str, table: Table[Row], *where: Any) -> Iterator[Row]:
    store = auditor.stores[service]
    for database in store.shards if table.place.slotted else [store.catalog]:
        with database.snapshot() as view:
            yield from view.scan(table, *where)


def has_work_to_come(auditor: Auditor) -> bool:
    """What no caller waits for: a ticket's return to stock, a saga's last step, and the stars' expiry."""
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
        or any(list(scan_rows(auditor, "activity", replacements, replacements.c.tried_at >= 0)))
        or any(list(scan_rows(auditor, "activity", sku_orders, sku_orders.c.tried_at >= 0)))
        or any(list(scan_rows(auditor, "credit", lots, lots.c.unit == STARS)))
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
    _compare_other_units(findings, history, auditor)
    _compare_redemptions(findings, history, auditor)
    _compare_items(findings, history, auditor)
    _compare_entrants(findings, history, auditor)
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
    told = history.draws | history.grants | history.bought | history.rewarded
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
    stored = {
        each.user_id: each.balance
        for each in _players_rows(auditor, "credit", accounts)
        if each.unit == POINTS
    }
    findings.compare_amounts(balances, Counter(stored))


def _compare_other_units(findings: Findings, history: History, auditor: Auditor) -> None:
    """Every star that was not spent has expired by now, under the time that its Grant gave it."""
    held: Counter[tuple[str, str]] = Counter()
    for account in scan_rows(auditor, "credit", accounts, accounts.c.unit != POINTS):
        held[account.user_id, account.unit] = account.balance
        findings["changed"] += [account] * (account.unit == STARS and account.balance != 0)
    expired: Counter[int] = Counter()
    for entry in scan_rows(auditor, "credit", entries, entries.c.operation == "expire"):
        expires_at = entry.expiring[0].expires_at
        held[entry.user_id, entry.unit] -= entry.amount
        expired[expires_at] -= entry.amount
        findings["changed"] += [("expired early", entry.id)] * (entry.created_at < expires_at)
    findings.compare_amounts(history.other_credit, held)
    findings.compare_amounts(history.stars_by_time, expired)


def _compare_redemptions(findings: Findings, history: History, auditor: Auditor) -> None:
    """Each has one charge in each unit of its price and, if it was cancelled, one refund for each win."""
    orders = scan_rows(auditor, "activity", sku_orders, sku_orders.c.operation == "redeem")
    findings.compare_records(
        {id: (order.user, len(order.draw_ids)) for id, order in history.redemptions.items()},
        {order.id: (order.user_id, order.quantity) for order in orders if order.state == "completed"},
    )
    told: Counter[tuple[str, str, str, int]] = Counter()
    for id, (user, item_id, draw_ids) in history.redemptions.items():
        for unit, price in ITEMS[item_id].prices.items():
            told[id, user, unit, -price * len(draw_ids)] = 1
            told[id, user, unit, price] = len(draw_ids) * (id in history.cancelled_orders)
    posted: Counter[tuple[str, str, str, int]] = Counter()
    kept_of_refused: Counter[tuple[str, str]] = Counter()
    for entry in scan_rows(auditor, "credit", entries, entries.c.source_kind == "redeem"):
        if entry.source_id in history.redemptions:
            posted[entry.source_id, entry.user_id, entry.unit, entry.amount] += 1
        else:
            kept_of_refused[entry.source_id, entry.unit] += entry.amount
    findings.compare_amounts(told, posted)
    findings.compare_amounts(Counter(), kept_of_refused)


def _compare_items(findings: Findings, history: History, auditor: Auditor) -> None:
    kept = [(user, item_id) for id, (user, item_id, _) in history.bought.items() if id not in history.voids]
    sold = Counter(item_id for _, item_id in kept)
    taken = {row.sku_id.strip(): row.taken for row in scan_rows(auditor, "activity", sku_stock)}
    taken |= {row.award_id: row.taken for row in scan_rows(auditor, "strategy", stock) if not row.strategy_id}
    stocks = {id: item.stock for id, item in ITEMS.items() if item.stock is not None}
    findings.compare_amounts(
        Counter({id: sold[id] for id in stocks}), Counter({id: taken.get(id, 0) for id in stocks})
    )
    findings["oversold"] += [
        (id, sold[id], limit)
        for id, limit in (*stocks.items(), (CODE_ITEM, history.codes_for_sale))
        if sold[id] > limit
    ]
    findings["oversold"] += [
        (user, id, count)
        for (user, id), count in Counter(kept).items()
        if count > (ITEMS[id].purchase_limit or count)
    ]


def _compare_entrants(findings: Findings, history: History, auditor: Auditor) -> None:
    """Each has paid only for the tickets that were in a draw, and holds only a prize that they kept."""
    rows = scan_rows(auditor, "credit", accounts, accounts.c.user_id.startswith("entrant-"))
    findings.compare_amounts(history.lottery_balances, Counter({row.user_id: row.balance for row in rows}))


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
        row.award_id: row.taken
        for row in scan_rows(auditor, "strategy", stock)
        if row.strategy_id and row.total is not None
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
