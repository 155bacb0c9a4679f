"""Reads a file of codes. Each becomes somebody's prize, so the file is refused if a row may not be a code."""

import re
from collections.abc import Collection
from pathlib import Path

from windfall.cli.spreadsheet.columns import read_column
from windfall.cli.spreadsheet.lists import ListFile, ListKind, require_ids, require_no_doubts, to_list
from windfall.cli.spreadsheet.lookalikes import Likeness
from windfall.cli.spreadsheet.reading import File, read_sheet

_HEADING = re.compile(
    r"(\w+[ _])?codes?|\w*[码碼]|\w*(卡密|卡号|卡號|序列号|券号|密钥|口令)"
    r"|(cd|license|product|serial)[ _-]?keys?|(coupon|voucher|promo|gift|redeem)-?codes?"
    r"|keys?|cdk|pins?|serials?|coupons?|vouchers?",
    re.IGNORECASE,
)
_CODES = ListKind("code", _HEADING, re.compile(r"""[,;|，；、\t"]|^'"""), Likeness.LENGTH)


def read_codes(
    path: Path | File,
    *,
    column_name: str = "",
    sheet_name: str = "",
    encoding: str = "",
    skip_rows: Collection[int] = (),
    keep_rows: Collection[int] = (),
    keep_all: bool = False,
    to_withdraw: bool = False,
) -> ListFile:
    """A file `to_withdraw` may hold headings and the like, since those are what gets added by mistake."""
    sheet = read_sheet(path, sheet_name, [column_name] if column_name else [], encoding)
    column = read_column(sheet, column_name, skip_rows)
    require_ids(sheet, column, _CODES)
    if not (to_withdraw or keep_all):
        require_no_doubts(sheet, column, _CODES, skip_rows, keep_rows)
    # With its invisible characters, a code names the faulty copy in the pool and not the clean one.
    return to_list(sheet, column, is_exact=lambda _: to_withdraw)
