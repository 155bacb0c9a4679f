"""Reads a shipping sheet as the warehouse sent it back. A bad row is marked, and never stops the others."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from windfall.api.award.v1 import award_pb2 as pb
from windfall.cli.output import printable
from windfall.cli.spreadsheet.damage import doubtful_numbers
from windfall.cli.spreadsheet.lookalikes import TOTAL
from windfall.cli.spreadsheet.reading import File, read_sheet
from windfall.cli.spreadsheet.sheet import file_error, fold, invisible_characters, quoted
from windfall.cli.spreadsheet.table import USER_HEADINGS, Record, read_table
from windfall.cli.spreadsheet.writing import without_apostrophe
from windfall.values import MAX_NOTE_LENGTH, id_problem

ADDRESS = tuple(pb.Address.DESCRIPTOR.fields_by_name)
TO_FILL_IN = "carrier", "tracking"

_HEADINGS = {
    "user_id": ("user_id", *USER_HEADINGS[1:], "user"),
    "draw_id": ("draw_id", "抽奖ID", "draw", "win_id", "抽奖编号", "中奖ID", "中奖编号"),
    "carrier": (
        *("carrier", "courier", "carrier name", "shipping company"),
        *("快递公司", "物流公司", "承运商", "承运公司", "快递名称", "快遞公司"),
    ),
    **{name: (name,) for name in ADDRESS},
}
_TRACKING = (
    *("tracking", "快递单号", "tracking number", "tracking no", "tracking id", "tracking code", "waybill"),
    *(
        "waybill number",
        "waybill no",
        "物流单号",
        "运单号",
        "运单编号",
        "快递号",
        "物流编号",
        "快遞單號",
        "物流單號",
    ),
)


@dataclass
class Parcel:
    row: int
    user_id: str
    draw_id: str
    carrier: str = ""
    number: str = ""  # empty until it is sent
    remark: str = ""  # what the warehouse wrote in place of a number
    address: dict[str, str] = field(default_factory=dict)  # the lines that the sheet still has
    problem: str = ""
    repeats: int = 0  # the row that says as much about the same win
    disagrees_with: int = 0

    @property
    def tracking(self) -> str:
        return tracking_text(self.carrier, self.number) if self.number else ""

    def has_tracking(self, recorded: str) -> bool:
        """A row with no carrier doesn't contradict the one that is recorded."""
        if not self.carrier and recorded.casefold().endswith(f" {self.number.casefold()}"):
            return True
        return fold(recorded) == fold(self.tracking)

    def changed_lines(self, address: pb.Address) -> list[str]:
        lines = self.address.items()
        return [name for name, text in lines if _gist(name, text) != _gist(name, getattr(address, name))]


@dataclass(frozen=True)
class ShippingSheet:
    parcels: list[Parcel]
    skipped_rows: dict[str, list[int]]  # by reason
    skipped_sheets: list[str]

    def shared_numbers(self) -> dict[str, list[int]]:
        """The rows that give one tracking to different users, which suggests a cell that was filled down."""
        rows: dict[str, dict[str, int]] = defaultdict(dict)
        for parcel in self.parcels:
            if parcel.number and not parcel.problem:
                rows[parcel.tracking].setdefault(parcel.user_id, parcel.row)
        return {tracking: list(by_user.values()) for tracking, by_user in rows.items() if len(by_user) > 1}


def tracking_text(carrier: str, number: str) -> str:
    """A win has one text for both."""
    return f"{carrier.strip()} {number.strip()}".strip() if carrier else number


def read_parcels(
    source: Path | File,
    *,
    carrier: str = "",
    tracking_column: str = "",
    sheet_name: str = "",
    encoding: str = "",
    skip_rows: Collection[int] = (),
) -> ShippingSheet:
    """`carrier` is for the rows that name none."""
    headings = _HEADINGS | {"tracking": (tracking_column,) if tracking_column else _TRACKING}
    sheet = read_sheet(source, sheet_name, headings["draw_id"], encoding)
    table = read_table(sheet, headings, ("user_id", "draw_id", "tracking"), skip_rows)
    rounded = doubtful_numbers(record.values["tracking"] for record in table.records)
    parcels = []
    for record in table.records:
        if _is_a_note(record):
            table.skipped["a total or a note"].append(record.row)
        else:
            parcels.append(_parcel(record, carrier, rounded))
    if not parcels:
        raise file_error(sheet.name, "has no wins under its headings")
    _mark_repeats(parcels)
    return ShippingSheet(parcels, dict(table.skipped), sheet.skipped_sheets)


def _is_a_note(record: Record) -> bool:
    """A row that has lost its draw id, but has a tracking number or an address, is a fault instead."""
    user_id, draw_id = record.values["user_id"], record.values["draw_id"]
    if any(TOTAL.fullmatch(each) for each in (user_id, draw_id)):
        return not draw_id or draw_id.isdecimal() or bool(TOTAL.fullmatch(draw_id))
    if draw_id or _is_a_number(record.values["tracking"]):
        return False
    return not (user_id and any(record.values.get(name) for name in ADDRESS))


def _is_a_number(text: str) -> bool:
    """Unlike "-", "缺货", or the 0 that a lookup gives for an empty cell."""
    return any(each.isdecimal() and int(each) for each in text)


def _parcel(record: Record, carrier: str, rounded: dict[str, str]) -> Parcel:
    values = {name: without_apostrophe(value) for name, value in record.values.items()}
    parcel = Parcel(record.row, values["user_id"], values["draw_id"])
    parcel.carrier, text = _one_line(values.get("carrier") or carrier), _one_line(values["tracking"])
    if _is_a_number(text):
        parcel.number = text
    else:
        parcel.remark = text
    # A line that a spreadsheet has damaged says nothing about a change.
    parcel.address = {
        name: values[name] for name in ADDRESS if name in values and name not in record.problems
    }
    used = ("user_id", "draw_id", "tracking", *(["carrier"] if parcel.number else []))
    problems = [record.problems[name] for name in used if name in record.problems]
    problems += [f"{name} {why}" for name in ("user_id", "draw_id") if (why := id_problem(values[name]))]
    if why := rounded.get(record.values["tracking"]):
        problems.append(f"{quoted(text)} {why}; format the column as text, and enter the values again")
    if len(parcel.tracking) > MAX_NOTE_LENGTH:
        problems.append(f"the carrier and the number are longer than {MAX_NOTE_LENGTH} characters")
    parcel.problem = problems[0] if problems else ""
    return parcel


def _mark_repeats(parcels: list[Parcel]) -> None:
    by_win = defaultdict(list)
    for parcel in parcels:
        by_win[parcel.user_id, parcel.draw_id].append(parcel)
    for rows in by_win.values():
        filled = [each for each in rows if each.number]
        first = (filled or rows)[0]
        other = next((each for each in filled if fold(each.tracking) != fold(first.tracking)), None)
        for each in rows:
            if other and each.number:
                each.disagrees_with = (other if fold(each.tracking) == fold(first.tracking) else first).row
            elif each is not first:
                each.repeats = first.row


def _one_line(text: str) -> str:
    """Full-width digits, and what a copy from a web page brings along, would fail on a carrier's site."""
    spaced = " ".join(printable(unicodedata.normalize("NFKC", text)).split())
    if spaced.isascii():
        return spaced
    return "".join(each for each in spaced if each == " " or each not in invisible_characters())


def _gist(name: str, line: str) -> str:
    """What is left of a line of an address after a spreadsheet has opened it and saved it."""
    text = fold(_one_line(line)).lstrip("'")
    return text.lstrip("+0") if name in ("phone", "postal_code") else text
