"""A statement on a terminal, and in a spreadsheet."""

from dataclasses import asdict, astuple, fields
from pathlib import Path
from typing import Any

from windfall.api.award.v1.award_pb2 import Address, Win
from windfall.cli.options import money, out, print_table
from windfall.cli.spreadsheet import amount_cell, print_csv, save_xlsx
from windfall.cli.statement.build import Flow, Holding, Statement

_AMOUNTS = [field.name for field in fields(Flow)][2:]
_ADDRESS = list(Address.DESCRIPTOR.fields_by_name)
_COLUMNS = [
    "section",
    "unit",
    "item",
    "state",
    "count",
    "amount",
    *_AMOUNTS[:-1],
    "user_id",
    "draw_id",
    *_ADDRESS,
]
_COLUMNS += ["campaign", "from", "until", _AMOUNTS[-1]]  # a new column goes last, for those who count them
_HOLDINGS = [field.name for field in fields(Holding)][1:]


def show(statement: Statement) -> None:
    subject, begins = statement.campaign or "All credit", statement.begins or "its beginning"
    out.print(f"{subject}, from {begins} until {statement.ends}", style="bold")
    if not (statement.money or statement.prizes):
        hint = " Is that its id?" if statement.campaign else ""
        out.print(f"\nNothing is brought forward, and it has no records in this period.{hint}")
    if statement.money:
        out.print()
        print_table(
            ["", *(name.replace("_", " ") for name in _AMOUNTS)],
            [(row.flow, *(money(n, row.unit) for n in astuple(row)[2:])) for row in statement.money],
        )
    if statement.notes:
        out.print()
        print_table(["also", "amount"], [(n.item, money(n.amount, n.unit)) for n in statement.notes])
    if statement.prizes:
        out.print()
        rows = [
            (p.award_id, p.state, p.count, money(p.cost, p.unit) if p.cost else "") for p in statement.prizes
        ]
        print_table(["award", "state now", "wins", "cost"], rows)
    if statement.to_ship:
        out.print()
        print_table(
            ["to ship", "user", "draw", "address"],
            [
                (w.award_id, w.user_id, w.draw_id, ", ".join(filter(None, _address(w).values())))
                for w in statement.to_ship
            ],
        )
    if statement.expiring:
        out.print()
        print_table(
            ["held, and last valid in", "amount"],
            [(e.month, money(e.amount, e.unit)) for e in statement.expiring],
        )
    if statement.sources:
        out.print()
        lines = [(s.source, money(s.added, s.unit), money(s.taken, s.unit)) for s in statement.sources]
        print_table(["users' credit by source", "added", "taken"], lines)
    if statement.holdings:
        out.print()
        print_table(
            ["unit", *(name.replace("_", " ") for name in _HOLDINGS)],
            [(row.unit, *(money(n, row.unit) for n in astuple(row)[1:])) for row in statement.holdings],
        )


def show_csv(statement: Statement) -> None:
    print_csv(_COLUMNS, _rows(statement))


def save(statement: Statement, path: Path) -> None:
    rows = _rows(statement)
    for row in rows:
        row |= {name: amount_cell(row[name], row["unit"]) for name in ("amount", *_AMOUNTS) if name in row}
    save_xlsx(path, _COLUMNS, rows)


def _rows(statement: Statement) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = []
    for flow in map(asdict, statement.money):
        rows.append({"section": "money", "item": flow.pop("flow"), **flow})
    rows += [{"section": "also", **asdict(note)} for note in statement.notes]
    for award_id, state, count, cost, unit in map(astuple, statement.prizes):
        rows.append(
            {
                "section": "prizes",
                "item": award_id,
                "state": state,
                "count": count,
                "amount": cost,
                "unit": unit,
            }
        )
    for win in statement.to_ship:
        winner = {"item": win.award_id, "user_id": win.user_id, "draw_id": win.draw_id}
        rows.append({"section": "to ship", **winner, **_address(win)})
    for each in statement.expiring:
        rows.append({"section": "expiring", "item": each.month, "unit": each.unit, "amount": each.amount})
    for line in statement.sources:
        source = {"section": "sources", "item": line.source, "unit": line.unit}
        rows += [source | {"state": state, "amount": getattr(line, state)} for state in ("added", "taken")]
    for holding in statement.holdings:
        held = {"section": "held", "unit": holding.unit}
        rows += [
            held | {"item": name.replace("_", " "), "amount": getattr(holding, name)} for name in _HOLDINGS
        ]
    heading = {"campaign": statement.campaign, "from": statement.begins, "until": statement.ends}
    return [row | heading for row in rows]


def _address(win: Win) -> dict[str, str]:
    return {name: getattr(win.address, name) for name in _ADDRESS}
