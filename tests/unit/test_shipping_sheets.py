"""Shipping sheets, as a warehouse sends them back."""

import pytest

from tests.harness.workbooks import save_workbook
from windfall.api.award.v1.award_pb2 import Address
from windfall.cli.wins.parcels import read_parcels
from windfall.errors import InvalidArgument

HEADINGS = ["user_id", "draw_id", "carrier", "tracking"]


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        if isinstance(content, list):
            return read_parcels(save_workbook(tmp_path / "sent.xlsx", content), **options).parcels
        (tmp_path / "sent.csv").write_bytes(content.encode(options.get("encoding", "utf-8")))
        return read_parcels(tmp_path / "sent.csv", **options).parcels

    return read


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (
            [["三月发货"], ["物流单号", "重量", "draw_id", "快递公司", "user_id"], [123, 1.5, "d", "SF", 7]],
            {},
        ),
        ([[*HEADINGS, "快递单号"], ["7", "d", "SF", None, "１２３\u200b"], ["合计", 1]], {}),
        ("User ID;Draw ID;Tracking No.\n;;(as text)\n'7;d;'123\nPacked by Mei;;", {"carrier": "SF"}),
        ("user_id,draw_id,快递公司,快递单号\n7,d,SF,123", {"encoding": "gbk", "carrier": "EMS"}),
        ("user_id,draw_id,carrier,单号\n7,d,SF,123", {"tracking_column": "单号"}),
    ],
)
def test_a_sheet_is_read(read, content, options):
    [parcel] = read(content, **options)
    assert (parcel.user_id, parcel.draw_id, parcel.tracking, parcel.problem) == ("7", "d", "SF 123", "")


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ("ann,d,SF,1.23E+17", "rounded"),
        ("ann,d,SF,123456789012345000", "rounded"),
        ("1.23E+17,d,SF,1", "rounded"),
        ("ann,d,SF,771.234.567.892", "amount"),
        ("ann,d,SF,#N/A", "formula"),
        ("ann,d,SF, Inc,1", "more columns"),
        ("ann,,SF,1", "draw_id is required"),
        (f"ann,d,SF,{'1' * 300}", "longer than"),
        (["ann", "d", "SF", 123456789012345678], "rounds"),
    ],
)
def test_a_bad_row_is_marked_and_the_others_are_read(read, row, problem):
    good = ["bob", "e", "SF", "2"]
    bad, other = read(
        [HEADINGS, row, good]
        if isinstance(row, list)
        else "\n".join([",".join(HEADINGS), row, ",".join(good)])
    )
    assert problem in bad.problem
    assert (other.tracking, other.problem) == ("SF 2", "")


def test_two_columns_of_numbers_must_agree(read):
    [parcel] = read("user_id,draw_id,tracking,运单号\nann,d,1,2")
    assert "disagree" in parcel.problem


@pytest.mark.parametrize("cell", ["", "-", "0", "缺货", "N/A"])
def test_a_cell_with_no_number_is_no_tracking(read, cell):
    [parcel] = read(f"{','.join(HEADINGS)}\nann,d,SF,{cell}")
    assert (parcel.tracking, parcel.problem) == ("", "")


def test_a_missing_column_is_named(read):
    with pytest.raises(InvalidArgument, match=r":2: has no column 'tracking' or '快递单号', among .*'单号'"):
        read("March\nuser_id,draw_id,单号\nann,d,1")


def test_what_a_spreadsheet_does_to_an_address_is_no_change(read):
    [parcel] = read("user_id,draw_id,tracking,phone,postal_code,street\nann,d,1,8613800,1234,'1 Lamp  Road")
    address = Address(phone="+8613800", postal_code="01234", street="1 Lamp\nRoad", city="not in the sheet")
    assert parcel.changed_lines(address) == []
    address.street = "11 Lamp Road"
    assert parcel.changed_lines(address) == ["street"]
