"""Files of codes, as operators have them."""

import random
import re
import string
from datetime import date

import pytest
from openpyxl.styles import Font

from tests.harness.workbooks import replace_xml, save_workbook
from windfall.cli.codes.file import read_codes
from windfall.cli.spreadsheet import reading, workbook
from windfall.errors import InvalidArgument

CODES = ["X7K2M9QA", "4HT8QZ3B", "B3N6P1WC"]
LINES = "\n".join(CODES)
TABLE = [["序号", "卡密", "有效期"], *([str(n), code, "2026-03-01"] for n, code in enumerate(CODES, 1))]


@pytest.fixture
def read(tmp_path):
    def read(content, name="codes.txt", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_codes(tmp_path / name, **options)

    return read


@pytest.fixture
def book(tmp_path):
    return lambda rows, edit=None: save_workbook(tmp_path / "codes.xlsx", rows, edit)


def refused(cause):
    return pytest.raises(InvalidArgument, match=cause)


def refused_rows(read, *arguments, **options):
    with pytest.raises(InvalidArgument) as refusal:
        read(*arguments, **options)
    return [int(row) for row in re.findall(r"codes\.\w+:(\d+): ", str(refusal.value))]


@pytest.mark.parametrize(
    "codes",
    [
        ["007", "a b", "券"],
        ["ALPHA", "BRAVO", "CHARLIE"],
        ["SPRING10", "SUMMER20", "WELCOME5", "VIP50"],
        ["KQZWXTBB", *CODES, "20481632"],
        ["恭喜发财", "万事如意", "大吉"],
        ["x-1", "x-2", "Y1", "Y2", "Y3"],
        [f"TEA-{n}" for n in range(1, 101)],
        [str(n) for n in range(11)],
        ["ONLY"],
    ],
)
def test_a_clean_file_gives_its_lines(read, codes):
    assert read("\n".join(codes)).values == codes


@pytest.mark.parametrize("line", ["CardID", "Total:3", "SHEET"])
def test_a_heading_or_a_total_between_joined_files_is_asked_about(read, line):
    assert refused_rows(read, f"{LINES}\n{line}\nZ9Y8X7W6\nQ1W2E3R4") == [4]


@pytest.mark.parametrize("form", ["{code}，2026-03-01", "{code}|2026-03-01", "{n} {code}", "{n}. {code}"])
def test_more_than_a_code_on_each_line_is_asked_about(read, form):
    lines = [form.format(n=n, code=code) for n, code in enumerate(CODES, 1)]
    assert refused_rows(read, "\n".join(lines)) == [1, 2, 3]
    assert read("\n".join(lines), keep_all=True).values == lines


def test_random_codes_raise_no_doubt(read):
    chance = random.Random(1)
    alphabets = (
        string.ascii_uppercase + string.digits,
        string.hexdigits,
        string.ascii_letters + "0123456789-_",
    )
    for _ in range(100):
        alphabet, length = chance.choice(alphabets), chance.randint(10, 16)
        codes = ["".join(chance.choices(alphabet, k=length)) for _ in range(chance.choice([2, 3, 10, 50]))]
        assert read("\n".join(codes)).values == codes


def test_invisible_characters_make_no_near_duplicates(read):
    a, b, c = CODES
    file = read(f"\ufeff{a}\u200b\r\n\r\n \u3000{b}\t\r\u200b\n\ufeff{c}\xa0\n{a}\n\x1a")
    assert (file.values, file.duplicate_rows) == (CODES, [6])


@pytest.mark.parametrize(
    "heading",
    [
        "CDKEY",
        "code",
        "卡密",
        "Gutschein",
        "PREMIADO",
        "Промокод",
        "クーポン",
        "redeem_token",
        "SN",
        "BATCH1",
    ],
)
def test_a_heading_is_asked_about_whatever_its_words(read, heading):
    with refused(f":1: '{heading}' .* --column .* --skip-row 1 .* --keep-row 1"):
        read(f"{heading}\n{LINES}")
    assert read(f"{heading}\n{LINES}", column_name=heading).values == CODES
    assert read(f"{heading}\n{LINES}", skip_rows={1}).values == CODES
    assert read(f"{heading}\n{LINES}", keep_rows={1}).values == [heading, *CODES]


@pytest.mark.parametrize("last", ["合计 3", "-----", "Total: 3", "3", "END", "以上", "2026-03-01"])
def test_a_last_line_that_is_unlike_the_rest_is_asked_about(read, last):
    assert refused_rows(read, f"{LINES}\n{last}") == [4]
    assert refused_rows(read, f"卡密\n{LINES}\n{last}", column_name="卡密") == [5]
    assert read(f"{LINES}\n{last}", skip_rows={4}).skipped_rows == {"left out by --skip-row": [4]}


def test_every_doubtful_row_is_named_at_once(read):
    assert refused_rows(read, f"Spring batch\nGutschein\n{LINES}\n====\nSumme") == [1, 2, 6, 7]


def test_joined_files_lose_no_code_and_gain_no_heading(read):
    joined = f"Gutschein\n{LINES}\n\ufeffGutschein\nZZ11YY22"
    file = read(joined, column_name="gutschein")
    assert (file.values, file.skipped_rows) == ([*CODES, "ZZ11YY22"], {"the heading": [1, 5]})
    assert refused_rows(read, joined) == [1, 5]
    assert refused_rows(read, joined, skip_rows={1}) == [5]
    assert refused_rows(read, f"{LINES}\n第二批\nZZ11YY22") == [4]
    assert refused_rows(read, f"{LINES}\n\ufeffPremio\nZZ11YY22") == [4]
    assert refused_rows(read, f"ZZ11YY22\ncode\n{LINES}", column_name="code") == [1]


@pytest.mark.parametrize("delimiter", ",;\t")
def test_a_table_needs_its_column_named(read, delimiter):
    text = "\r\n".join(map(delimiter.join, [["春节卡密, 第一批"], *TABLE, ["合计", "", "3"]]))
    with refused(":2: has columns; .*A '序号', B '卡密', C '有效期'"):
        read(text)
    file = read(text, column_name="卡密")
    assert file.values == CODES
    assert file.skipped_rows == {"above the heading": [1], "the heading": [2], "empty in this column": [6]}


@pytest.mark.parametrize("column", ["B", "2"])
def test_a_column_without_a_heading_is_named_by_position(read, column):
    assert read("\n".join(map(",".join, TABLE[1:])), column_name=column).values == CODES
    assert refused_rows(read, "\n".join(map(",".join, TABLE)), column_name=column) == [1]


def test_what_exporters_add_for_excel_is_removed(read):
    assert read('sep=|\nno|pin\n1|="00123"\n2|"00456"', column_name="PIN").values == ["00123", "00456"]


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("Code\nA1", {}, ":1: 'Code' looks like a heading"),
        ("A1\nA2,2026-01-01", {}, ":2: has columns"),
        ("1.23457E+15", {}, ":1: .* rounded by a spreadsheet"),
        ("no;pin\n1;1,23457E+17", {"column_name": "pin"}, ":2: .* rounded by a spreadsheet"),
        ("A1\n#N/A", {}, ":2: .* formula's error"),
        ("'00123\n'00456", {}, ":1: .* quotes"),
        ("A1\nA2\ufeffB1", {}, ":2: .* two codes"),
        ("A\u200b1", {}, r":1: 'A\\u200b1' has an invisible character"),
        ('A1\n"A2\nA3', {}, ":2: .* check its quotes"),
        ("A1\n" + "1" * 129, {"keep_rows": {2}}, ":2: .* longer than 128"),
        ("name,pin\nTea, large,A1", {"column_name": "pin"}, ":2: has more columns"),
        ("pin,pin\nA1,A2", {"column_name": "pin"}, "column A of row 1 and column B of row 1"),
        ("pin\nno,pin\n1,A2", {"column_name": "pin"}, "column A of row 1 and column B of row 2"),
        ("no,pin\n1,A2", {"column_name": "key"}, "no column 'key'.* B 'pin'"),
        (f"卡密\n{LINES}".encode("gbk"), {}, 'not UTF-8; save it as "CSV UTF-8"'),
        ("A1".encode("utf-16"), {}, "not UTF-8"),
        ("A1".encode("utf-16-le"), {}, "not UTF-8"),
        ("{\\rtf1\nA1}", {}, "formatted document"),
        ("\n", {}, "no codes"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", {"name": "codes.xlsx"}, "old .xls workbook, or has a password"),
        ("<table><td>A1", {"name": "codes.xls"}, "not a workbook"),
        (b"PK\x03\x04 and no more", {"name": "codes.xlsx"}, "damaged"),
    ],
)
def test_an_ambiguous_file_is_refused_with_the_cause(read, content, options, cause):
    with refused(cause):
        read(content, **options)


def test_a_file_to_withdraw_may_hold_what_was_added_by_mistake(read):
    assert read("卡密\nA1\u200b\n-----", to_withdraw=True).values == ["卡密", "A1\u200b", "-----"]


def test_a_workbook_with_a_title_gives_the_named_column(book, read):
    rows = [["春节卡密"], [], TABLE[0], *([n, code, date(2026, 3, 1)] for n, code in enumerate(CODES))]
    path = book(rows, lambda sheet: sheet.merge_cells("A1:C1"))
    with refused(":3: has columns; .*A '序号', B '卡密', C '有效期'"):
        read_codes(path)
    replace_xml(path, b'<dimension ref="A1:C6"', b'<dimension ref="A1"')
    assert read(path.read_bytes(), name="renamed.csv", column_name="卡密").values == CODES


@pytest.mark.parametrize(
    ("value", "number_format", "code"),
    [
        ("00123", "General", "00123"),
        ("123456789012345678", "@", "123456789012345678"),
        (123456789012345, "General", "123456789012345"),
        (123, "00000", "00123"),
        (123, r"0_);[Red]\(0\)", "123"),
        ("A1_x000D_\n", "General", "A1"),
    ],
)
def test_a_cell_gives_the_text_that_it_shows(book, value, number_format, code):
    path = book([[value]], lambda sheet: setattr(sheet["A1"], "number_format", number_format))
    assert read_codes(path).values == [code]


@pytest.mark.parametrize(
    ("value", "edit", "cause"),
    [
        (123456789012345678, None, "rounds to 15 digits"),
        (1234567890123450, None, "rounds to 15 digits"),
        (1.5, None, "fraction"),
        (date(2026, 3, 1), None, "a date"),
        (True, None, "true or false"),
        ("#REF!", None, "formula's error"),
        ("=A1", None, "no saved result"),
        (123, lambda sheet: setattr(sheet["A2"], "number_format", '"VIP"000'), "shows as other text"),
        ("A2", lambda sheet: setattr(sheet.row_dimensions[2], "hidden", True), "hidden row"),
        ("A2", lambda sheet: setattr(sheet["A2"], "font", Font(strike=True)), "struck through"),
    ],
)
def test_a_cell_that_may_not_hold_its_code_is_refused_by_row(book, value, edit, cause):
    path = book([["A1"], [value], ["A3"]], edit)
    with refused(f":2: .*{cause}"):
        read_codes(path, keep_rows={2})
    assert read_codes(path, skip_rows={2}).values == ["A1", "A3"]


def test_a_formula_gives_its_saved_result(book):
    path = replace_xml(book([["=B9"]]), b"><f>B9</f><v />", b' t="str"><f>B9</f><v>VIP1</v>')
    assert read_codes(path).values == ["VIP1"]


def test_one_of_several_sheets_is_chosen_by_name_or_by_heading(book):
    def add_sheets(first, state="visible"):
        first.parent.create_sheet("Empty")
        first.parent.create_sheet("Notes").append(["N1"])
        first.parent["Notes"].sheet_state = state

    path = book(TABLE, add_sheets)
    with refused("several sheets; choose one with --sheet: 'Sheet', 'Notes'$"):
        read_codes(path)
    with refused("no sheet 'Other'"):
        read_codes(path, sheet_name="Other")
    assert read_codes(path, sheet_name="Notes").values == ["N1"]
    by_heading = read_codes(path, column_name="卡密")
    only_visible = read_codes(book([[code] for code in CODES], lambda sheet: add_sheets(sheet, "hidden")))
    for file in (by_heading, only_visible):
        assert (file.values, file.skipped_sheets) == (CODES, ["Notes"])


def test_a_file_past_a_limit_is_refused(read, book, monkeypatch):
    monkeypatch.setattr(reading, "MAX_ROWS", 3)
    assert read(LINES).values == CODES
    with refused("more than 3 lines"):
        read(f"{LINES}\nZZ11YY22")
    monkeypatch.setattr(workbook, "MAX_BYTES", 1000)
    with refused("unpacks to more"):
        read_codes(book(TABLE))
    monkeypatch.setattr(reading, "MAX_BYTES", len(LINES))
    assert read(LINES).values == CODES
    with refused("larger than"):
        read(f"{LINES}\n")
