"""Lists of users, as people save them."""

import pytest

from tests.harness.workbooks import save_workbook
from windfall.cli.spreadsheet import print_csv, save_xlsx
from windfall.cli.spreadsheet.users import FROZEN_COLUMNS, read_users
from windfall.errors import InvalidArgument

LONG = "123456789012345678"


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / ("users.xlsx" if isinstance(content, list) else "users.csv")
        if isinstance(content, list):
            save_workbook(path, content)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_users(path, **options).values

    return read


@pytest.mark.parametrize(
    ("content", "options", "users"),
    [
        ("mallory\nann\nbob\ncat", {}, "mallory ann bob cat"),
        ("\ufeffann\u200b\r\n\r\n bob \r\nann\r\n", {}, "ann bob"),
        ("User ID\nann\n007\nauth0|12", {}, "ann 007 auth0|12"),
        ("id\n17\n18", {}, "17 18"),
        ("作弊名单\n序号;用户ID（必填）;备注\n1;u1;\n2;u2;多开\n合计;;2", {}, "u1 u2"),
        ("用户ID,原因\nu1,多开".encode("gbk"), {"encoding": "gbk"}, "u1"),
        ("uid\tnote\r\nu1\tx".encode("utf-16"), {"encoding": "utf-16"}, "u1"),
        ("no,who\n1,ann", {"column_name": "who"}, "ann"),
        (f'user_id\n\'00123\n="00456"\n{LONG}', {}, f"00123 00456 {LONG}"),
        ("u1\nu2\n合计 2", {"skip_rows": {3}}, "u1 u2"),
        ("user_id\nann\ntotal", {"keep_rows": {3}}, "ann total"),
        ([["Cheats in March"], ["n", "用户id"], [1, 13800138000], [2, LONG]], {}, f"13800138000 {LONG}"),
    ],
)
def test_a_list_is_read(read, content, options, users):
    assert read(content, **options) == users.split()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("用户ID\nu1".encode("gbk"), "not UTF-8.*--encoding gbk"),
        ("user_id\n", "has no users"),
        ("id,user\n1,Ann", "give --column.*A 'id', B 'user'"),
        ("user_id,uid\nann,1", "give --column"),
        ("username\nann\nbob", ":1: .*heading.*--column username"),
        ("suspects\n1001\n1002", ":1: .*--column suspects"),
        ("ann\nuser_id\nbob", ":1: .*above the heading"),
        ("user_id\nann\nbob\nTotal: 2", ":4: .*total"),
        ("no,user_id\n1,1001\n2,1002\n3,1003\n合计,3", ":5: .*total"),
        ("1001\n1002\n共 2 人", ":3: .*total"),
        ("user_id\nann\n-----", ":3: .*no letters or digits"),
        ("user_id\nann\nbob\ncat\nExported by Mei", ":5: .*has spaces"),
        ("user_id\n1.23457E+17", ":2: .*rounded"),
        ("user_id\n123456789012345000", ":2: .*rounded"),
        ("user_id\n1001.0", ":2: .*amount"),
        ("user_id\n00123\n456", ":3: .*leading zeros"),
        ([["user_id"], [int(LONG)]], ":2: .*rounds"),
        ([["user_id"], ["1.23457E+17"]], ":2: .*rounded"),
        ([["user_id"], ["'123"]], ":2: .*apostrophe"),
    ],
)
def test_a_doubtful_list_is_refused_with_the_cause(read, content, message):
    with pytest.raises(InvalidArgument, match=message):
        read(content)


def test_a_list_that_windfall_saved_is_read_back_however_its_ids_look(read, tmp_path, capsys):
    users = [
        "007",
        "12",
        "=A1",
        "a,b",
        "张 三",
        "ann",
        "ann\u200b",
        "1E+5x",
        "123456789012345000",
        "-",
        "may1",
    ]
    rows = [dict.fromkeys(FROZEN_COLUMNS, "x") | {"user_id": user} for user in users]
    print_csv(FROZEN_COLUMNS, rows)
    assert read(capsys.readouterr().out) == users
    save_xlsx(tmp_path / "frozen.xlsx", FROZEN_COLUMNS, rows)
    assert read_users(tmp_path / "frozen.xlsx").values == users
