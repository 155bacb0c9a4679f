from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from pydantic import ValidationError

from windfall.api.activity.v1.activity_pb2 import Activity
from windfall.cli.output import moment
from windfall.cli.parsing import parse_begin_time, parse_zone
from windfall.cli.period import read_period
from windfall.errors import InvalidArgument
from windfall.rpc import Fields
from windfall.settings import Settings
from windfall.values.zones import suggest_zone, zone_warning

SUGGESTIONS = {
    "Asia/Shanghai": "UTC+8|GMT+8|utc +08:00|+08:00|+0800|ＵＴＣ＋８|北京时间|东八区|Beijing|Asia/Beijing|"
    "China Standard Time|Shanghai|Asia/Shangai|asia/shanghai",
    "America/New_York": "New York|America/NewYork",
    "Etc/GMT+8": "UTC-8|GMT−8",
    "Asia/Kolkata": "UTC+5:30",
    "UTC": "UTC+0",
    None: "CST|IST|CST-8|Etc/UTC+8|Etc/GMT+08|UTC+8.5|UTC+7:60|UTC+99|Central|Europe/Bern|Asia/Xian|Asia|/",
}


@pytest.mark.parametrize("zone", SUGGESTIONS)
def test_a_suggestion_is_right_or_absent(zone):
    texts = SUGGESTIONS[zone].split("|")
    assert {text: suggest_zone(text) for text in texts} == dict.fromkeys(texts, zone)


def test_a_suggestion_for_an_offset_has_that_offset_all_year():
    suggested = 0
    for minutes in range(-15 * 60, 15 * 60, 15):
        hours, rest = divmod(abs(minutes), 60)
        if name := suggest_zone(f"UTC{'-' if minutes < 0 else '+'}{hours}:{rest:02}"):
            suggested += 1
            offsets = {datetime(2026, month, 1, tzinfo=ZoneInfo(name)).utcoffset() for month in (1, 7)}
            assert offsets == {timedelta(minutes=minutes)}
    assert suggested == 29


@pytest.mark.parametrize("text", ["UTC+8", "GMT+8", "北京时间"])
def test_a_file_a_flag_a_field_and_a_setting_give_the_same_hint(text):
    for error, read in (
        (ValueError, parse_zone),
        (InvalidArgument, lambda text: read_period("", "", text)),
        (InvalidArgument, lambda text: Fields(Activity(timezone=text)).zone("timezone", "UTC")),
        (ValidationError, lambda text: Settings(timezone=text)),
    ):
        with pytest.raises(error, match=r"did you mean 'Asia/Shanghai'\?"):
            read(text)


def test_a_name_with_a_reversed_sign_is_accepted_with_a_warning(capsys):
    assert read_period("2026-02-01", "", "Etc/GMT+8").begins == datetime(2026, 2, 1, 8, tzinfo=UTC)
    assert "means -08:00; for +08:00, write Asia/Shanghai" in capsys.readouterr().err
    assert zone_warning("Etc/GMT+0") is zone_warning("Asia/Shanghai") is None


@pytest.mark.parametrize("zone", ["UTC+8", "GMT +8", "UTC+08:00", "+0800", "+08"])
def test_a_time_can_carry_its_offset(zone):
    assert parse_begin_time(f"2026-02-17 20:00 {zone}") == datetime(2026, 2, 17, 12, tzinfo=UTC)


@pytest.mark.parametrize("time", ["20:00 CST", "20:00 北京时间", "8:00-9:00", "20:00-22:00"])
def test_an_abbreviation_or_a_range_is_not_read_as_an_offset(time):
    with pytest.raises(ValueError, match="zone as an offset"):
        parse_begin_time(f"2026-02-17 {time}")


def test_a_printed_time_reads_back_even_in_the_hour_that_repeats():
    for hour in (6, 7):  # both are 01:30 in Chicago
        instant = datetime(2026, 11, 1, hour, 30, tzinfo=UTC)
        assert parse_begin_time(moment(instant, ZoneInfo("America/Chicago"))) == instant
