"""The parts of an export that need no suite: writing YAML, new ids and moved dates."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
import yaml
from hypothesis import example, given, settings
from hypothesis import strategies as st

from windfall.api.activity.v1.activity_pb2 import Activity, Item
from windfall.api.activity.v1.lottery_pb2 import Lottery
from windfall.api.award.v1.award_pb2 import Award
from windfall.api.credit.v1.credit_pb2 import Budget, Unit
from windfall.api.rebate.v1.rebate_pb2 import Rebate
from windfall.api.redpacket.v1.redpacket_pb2 import Rain
from windfall.api.strategy.v1.strategy_pb2 import Stock, Strategy
from windfall.cli.campaign.changes import to_file_path
from windfall.cli.campaign.exporting import parse_shift
from windfall.cli.campaign.exporting.definitions import REFERENCES, SECTIONS, Definitions
from windfall.cli.campaign.exporting.document import to_document
from windfall.cli.campaign.exporting.renaming import new_id, rename
from windfall.cli.campaign.exporting.shifting import shift_dates
from windfall.cli.campaign.exporting.writing import json_text, yaml_text
from windfall.cli.campaign.loading import allowed_keys
from windfall.cli.campaign.model.campaign import Campaign
from windfall.cli.campaign.yaml_tree import parse_yaml
from windfall.errors import InvalidArgument

MESSAGES = dict(
    zip(SECTIONS, (Unit, Budget, Award, Stock, Strategy, Activity, Item, Lottery, Rebate, Rain), strict=True)
)
NOT_IN_A_FILE = {"campaign", "funder_id", "reference"}
BERLIN = "Europe/Berlin"

AWKWARD = ["no", "007", "1e3", "~", "<<", "=", "12:30", "2026-02-17", "- ", ": ", " #", "\n", "\r", "\t", " "]
AWKWARD += [*"\"'\\,[]{}?:&*!|>%@`，、a灯😀\x00\x7f\x85\xa0\u2028\u3000\ufeff\uffff", "---", "..."]
TEXT = st.lists(st.sampled_from(AWKWARD), max_size=4).map("".join)


def fields_in(descriptor, path):
    for field in descriptor.fields:
        if field.name not in NOT_IN_A_FILE:
            yield (*path, field.name)
            inner = field.message_type
            if inner and inner.full_name.startswith("windfall.") and not inner.GetOptions().map_entry:
                yield from fields_in(inner, (*path, field.name))


FIELDS = [path for section, message in MESSAGES.items() for path in fields_in(message.DESCRIPTOR, (section,))]


def test_the_file_has_a_key_for_every_field_of_every_definition():
    assert set(Campaign.model_fields) == {"campaign", "timezone", *SECTIONS}
    for path in FIELDS:
        *parent, key = to_file_path(path)
        if (parent[0], parent[-1]) == ("rebates", "credit") or parent[-1] == "price":  # a unit is beside it
            parent.pop()
        assert key in allowed_keys(tuple(parent)), path


def test_a_rename_knows_every_field_that_holds_an_id():
    holding_ids = {path[-1] for path in FIELDS if path[-1].endswith(("_id", "_ids"))}
    holding_units = {path[-1] for path in FIELDS if path[-1].endswith("unit")}
    assert holding_units <= set(REFERENCES)
    assert holding_ids - {"tree_id", "funder_company_id", "sender_id"} == set(REFERENCES) - holding_units


@settings(max_examples=150)
@given(TEXT, TEXT)
@example("<<", "two\n\n  lines\n")
def test_any_text_is_read_back_as_it_was(key, text):
    short, long = (
        {"id": text, "map": {key: text}},
        {key: text, "list": [text, "x" * 120], "map": {key: "x" * 120}},
    )
    document = {"campaign": text, "items": [short, long]}
    written = yaml_text(document)
    assert parse_yaml(written.encode()) == yaml.safe_load(written) == document
    assert parse_yaml(json_text(document).encode()) == document


@pytest.mark.parametrize(
    ("id", "new"),
    [
        ("mar", "apr"),
        ("mar-odds", "apr-odds"),
        ("x_mar.y", "x_apr.y"),
        ("mar抽奖", "apr抽奖"),
        ("market", "apr-market"),
    ],
)
def test_the_old_name_is_replaced_where_it_is_a_word(id, new):
    assert new_id(id, "mar", "apr") == new


@pytest.mark.parametrize(
    ("ids", "name", "cause"),
    [
        (["lamp", "mar-lamp"], "apr", "'mar-lamp' into 'apr-lamp', and the award 'lamp' too"),
        (["x" * 125], "apr", "longer than 128"),
        (["mug"], "apr", "the campaign 'other' already has"),
        (["cup"], "apr", "already refers to"),
        (["lamp"], "mar", "the campaign already has"),
    ],
)
def test_a_rename_refuses_ids_that_could_not_be_applied(ids, name, cause):
    strategy = Strategy(id="odds", fallback_award_id="apr-cup")
    definitions = Definitions("mar", awards=[Award(id=id) for id in ids], strategies=[strategy])
    with pytest.raises(InvalidArgument, match=cause):
        rename(definitions, name, {("award", "apr-mug"): "other"})


def test_a_copy_renames_its_own_units_and_leaves_the_suites(monkeypatch):
    monkeypatch.setenv("WINDFALL_UNITS", "points,miles")
    units = ["points", "CNY", "miles", "stars"]
    item = Item(id="mug", prices=[{"unit": unit, "amount": 1} for unit in (*units, "borrowed")])
    definitions = Definitions("mar", units=[Unit(id=unit) for unit in units], shop=[item])
    rename(definitions, "apr", {})
    assert [unit.id for unit in definitions.units] == ["apr-stars"]
    assert [price.unit for price in item.prices] == ["points", "CNY", "miles", "apr-stars", "borrowed"]


def shifted(span, *window):
    begins, ends = (datetime.fromisoformat(each).replace(tzinfo=ZoneInfo(BERLIN)) for each in window)
    activity = Activity(id="a", campaign="c", timezone=BERLIN, begin_time=begins, end_time=ends)
    definitions = Definitions("c", activities=[activity])
    shift_dates(definitions, parse_shift(span), "UTC")
    [written] = to_document(definitions, "UTC")["activities"]
    return written["begins"], written["ends"]


@pytest.mark.parametrize(
    ("span", "before", "after"),
    [
        ("1 month", ("2027-03-01", "2027-04-01"), ("2027-04-01 00:00", "2027-05-01 00:00")),
        ("1 month", ("2027-03-01", "2027-03-31 23:59:59"), ("2027-04-01 00:00", "2027-04-30 23:59:59")),
        ("1 month", ("2027-04-01", "2027-04-30 22:00"), ("2027-05-01 00:00", "2027-05-31 22:00")),
        ("1 month", ("2027-01-30", "2027-01-31"), ("2027-02-28 00:00", "2027-03-01 00:00")),
        ("1 month", ("2027-01-29 20:00", "2027-01-30 10:00"), ("2027-02-28 20:00", "2027-03-01 10:00")),
        ("-2 months", ("2027-01-05", "2027-01-06"), ("2026-11-05 00:00", "2026-11-06 00:00")),
        ("1 Year", ("2028-02-01", "2028-02-29 12:00"), ("2029-02-01 00:00", "2029-02-28 12:00")),
        ("30 days", ("2027-03-01 20:00", "2027-03-31 20:00"), ("2027-03-31 20:00", "2027-04-30 20:00")),
        ("4 weeks", ("2027-02-28 02:30", "2027-02-28 09:00"), ("2027-03-28 03:30", "2027-03-28 09:00")),
        ("1d", ("2027-10-30 02:30", "2027-10-30 09:00"), ("2027-10-31 02:30 +02:00", "2027-10-31 09:00")),
    ],
)
def test_a_shift_follows_the_calendar_and_the_clock(span, before, after):
    assert shifted(span, *before) == after


@pytest.mark.parametrize(
    "span", ["", " ", "1", "month", "1.5 months", "3 hours", "1m", "9000 years", "-99 y"]
)
def test_a_shift_that_makes_no_sense_is_refused(span):
    with pytest.raises(InvalidArgument, match="--shift"):
        shifted(span, "2027-03-01", "2027-04-01")
