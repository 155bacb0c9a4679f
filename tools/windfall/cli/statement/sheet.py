"""A statement as the rows of a spreadsheet."""

from dataclasses import asdict, astuple, fields
from typing import Any

from windfall.api.award.v1.award_pb2 import Address, Win
from windfall.cli.spreadsheet import amount_cell
from windfall.cli.statement.build import Flow, Holding, Statement

AMOUNTS = [field.name for field in fields(Flow)][2:]
_ADDRESS = list(Address.DESCRIPTOR.fields_by_name)
COLUMNS = [
    "section",
    "unit",
    "item",
    "state",
    "count",
    "amount",
    *AMOUNTS[:-1],
    "user_id",
    "draw_id",
    *_ADDRESS,
]
COLUMNS += ["campaign", "from", "until", AMOUNTS[-1]]  # a new column goes last, for those who count them
HOLDINGS = [field.name for field in fields(Holding)][1:]


def sheet_rows(statement: Statement) -> list[dict[str, Any]]:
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
        rows.append({"section": "to ship", **winner, **address_of(win)})
    for each in statement.expiring:
        rows.append({"section": "expiring", "item": each.month, "unit": each.unit, "amount": each.amount})
    for line in statement.sources:
        source = {"section": "sources", "item": line.source, "unit": line.unit}
        rows += [source | {"state": state, "amount": getattr(line, state)} for state in ("added", "taken")]
    for holding in statement.holdings:
        held = {"section": "held", "unit": holding.unit}
        rows += [
            held | {"item": name.replace("_", " "), "amount": getattr(holding, name)} for name in HOLDINGS
        ]
    heading = {"campaign": statement.campaign, "from": statement.begins, "until": statement.ends}
    for row in rows:
        row |= {name: amount_cell(row[name], row["unit"]) for name in ("amount", *AMOUNTS) if name in row}
    return [row | heading for row in rows]


def address_of(win: Win) -> dict[str, str]:
    return {name: getattr(win.address, name) for name in _ADDRESS}
