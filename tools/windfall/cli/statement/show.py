"""A statement on a terminal."""

from dataclasses import astuple

from windfall.cli.output import money, out, print_table
from windfall.cli.statement.build import Statement
from windfall.cli.statement.sheet import AMOUNTS, HOLDINGS, address_of


def show(statement: Statement) -> None:
    subject, begins = statement.campaign or "All credit", statement.begins or "its beginning"
    out.print(f"{subject}, from {begins} until {statement.ends}", style="bold")
    if not (statement.money or statement.prizes):
        hint = " Is that its id?" if statement.campaign else ""
        out.print(f"\nNothing is brought forward, and it has no records in this period.{hint}")
    if statement.money:
        out.print()
        print_table(
            ["", *(name.replace("_", " ") for name in AMOUNTS)],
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
                (w.award_id, w.user_id, w.draw_id, ", ".join(filter(None, address_of(w).values())))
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
            ["unit", *(name.replace("_", " ") for name in HOLDINGS)],
            [(row.unit, *(money(n, row.unit) for n in astuple(row)[1:])) for row in statement.holdings],
        )
