"""Takes several columns of a sheet by their headings, wherever someone has moved them."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from windfall.cli.spreadsheet.sheet import TOP_ROWS, Row, Sheet, file_error, heading_key, quoted, trim

Headings = Mapping[str, Collection[str]]  # by a field's name, those that its column may have

USER_HEADINGS = (
    *("user_id", "user_ids", "uid", "member_id", "player_id"),
    *("用户ID", "用戶ID", "用户UID", "用户编号", "用戶編號", "会员ID", "玩家ID"),
)
_HEADINGS_SHOWN = 26


@dataclass
class Record:
    row: int
    values: dict[str, str] = field(default_factory=dict)  # of the fields that the sheet has columns for
    problems: dict[str, str] = field(default_factory=dict)  # why a field's value can't be trusted


@dataclass
class Table:
    records: list[Record] = field(default_factory=list)
    skipped: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))  # rows, by reason


def read_table(
    sheet: Sheet, headings: Headings, required: Collection[str], skip_rows: Collection[int] = ()
) -> Table:
    """A field may have several columns, as when someone adds their own beside an empty one."""
    rows = [row for row in sheet.rows if row.number not in skip_rows]
    if not rows:
        raise file_error(sheet.name, "is empty")
    names = {heading_key(each): name for name in headings for each in headings[name]}
    header = max(rows[:TOP_ROWS], key=lambda row: (len(_places(row, names)), sum(map(bool, row.cells))))
    places = _places(header, names)
    if missing := [name for name in required if name not in places]:
        wanted = " or ".join(map(quoted, list(headings[missing[0]])[:2]))
        found = ", ".join([quoted(trim(cell)) for cell in header.cells if trim(cell)][:_HEADINGS_SHOWN])
        raise file_error(f"{sheet.name}:{header.number}", f"has no column {wanted}, among {found}")
    table = Table()
    for row in sheet.rows:
        if row.number in skip_rows:
            table.skipped["left out by --skip-row"].append(row.number)
        elif all(names.get(heading_key(row.cell(places[name][0]))) == name for name in required):
            table.skipped["the heading"].append(row.number)
        elif row.number < header.number:
            table.skipped["above the heading"].append(row.number)
        else:
            table.records.append(_record(sheet, row, header, places))
    return table


def _places(row: Row, names: Mapping[str, str]) -> dict[str, list[int]]:
    places = defaultdict(list)
    for index, cell in enumerate(row.cells):
        if name := names.get(heading_key(cell)):
            places[name].append(index)
    return places


def _record(sheet: Sheet, row: Row, header: Row, places: Mapping[str, list[int]]) -> Record:
    record = Record(row.number)
    is_shifted = sheet.is_text and trim("".join(row.cells[len(header.cells) :]))
    for name, indexes in places.items():
        filled = {index: value for index in indexes if (value := trim(row.cell(index)))}
        record.values[name] = next(iter(filled.values()), "")
        if len(set(filled.values())) > 1:
            record.problems[name] = (
                f"its columns for {name} disagree: {', '.join(map(quoted, filled.values()))}"
            )
        for index, value in filled.items():
            if problem := sheet.problems.get((row.number, index)):
                record.problems[name] = f"{quoted(value)} {problem}"
        if is_shifted:
            record.problems[name] = "it has more columns than the headings; quote a value that has a comma"
    return record
