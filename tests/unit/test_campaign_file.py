import codecs
from datetime import UTC, datetime, timedelta
from importlib.resources import files

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from windfall.api.credit.v1.credit_pb2 import Expiry
from windfall.cli.campaign import Campaign, CampaignError, load, messages, warnings
from windfall.cli.campaign.yaml_tree import MAX_BYTES

SAMPLE = (files("windfall.cli") / "spring-festival.yaml").read_text(encoding="utf-8")

SMALL = """\
campaign: c
awards:
  - {id: gold, credit: {min: 1, max: 9}}
  - {id: thanks, nothing: {}}
strategies:
  - id: s
    fallback: thanks
    prizes:
      - award: gold
        rate: 3%
        stock: 1000
      - {award: thanks, rate: rest}
    milestones: [{at: 10, awards: [gold]}]
    blacklist: {users: [u1, u2]}
activities:
  - id: a
    strategy: s
    timezone: Asia/Shanghai
    begins: 2026-02-01 00:00
    ends: 2026-03-01 00:00
    skus: [{id: one, draws: 1, price: 5}]
rebates:
  - {id: r, behavior: check_in, rewards: [{credit: 10}, {sku: one}]}
"""


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("campaign") / "campaign.yaml"

    def read(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load(path)

    return read


@pytest.fixture
def refusals(read):
    def refusals(content):
        with pytest.raises(CampaignError) as caught:
            read(content)
        assert caught.value.reason == "INVALID_ARGUMENT"
        return caught.value.problems

    return refusals


def edited(old, new):
    assert SMALL.count(old) == 1
    return SMALL.replace(old, new)


def test_the_sample_becomes_the_services_messages(read):
    campaign = read(SAMPLE)
    awards = [messages.award_message(award, campaign.campaign) for award in campaign.awards]
    strategy = messages.strategy_message(campaign.strategies[0], campaign, "UTC")
    activity = messages.activity_message(campaign.activities[0], campaign.campaign, "UTC")
    payment = messages.rebate_message(campaign.rebates[1], campaign.campaign, "UTC")

    terms = [award.WhichOneof("terms") for award in awards]
    assert terms == ["credit", "credit", "code", "physical", "physical", "nothing"]
    assert [prize.rate for prize in strategy.prizes] == ["3%", "3%", "0.03%", "15%", "rest"]
    assert [prize.HasField("stock") for prize in strategy.prizes] == [True, True, True, False, False]
    assert (strategy.fallback_award_id, strategy.blacklist_award_id) == ("some-points", "one-point")
    assert (activity.campaign, activity.title) == ("spring-festival", "新春抽奖")
    assert activity.begin_time.ToDatetime(UTC) == datetime(2025, 12, 31, 16, tzinfo=UTC)
    assert [sku.HasField("per_day") for sku in activity.skus] == [False, False, True]
    assert (payment.min_amount, payment.rewards[0].sku.sku_id) == (1000, "daily-draw")


@pytest.mark.parametrize(
    "text", ["007", "no", "1e3", "null", "~", "0x10", "1_000", "2026-01-01", "１２", "🧧"]
)
def test_an_id_stays_the_text_that_was_written(read, text):
    assert read(edited("[u1, u2]", f"[{text}]")).strategies[0].blacklist.users == [text]
    assert read(edited("id: a\n", f"id: {text}\n")).activities[0].id == text


def test_a_stock_of_zero_is_not_the_same_as_no_limit(read):
    campaign = read(edited("stock: 1000", "stock: 0"))
    strategy = messages.strategy_message(campaign.strategies[0], campaign, "UTC")
    assert [prize.HasField("stock") for prize in strategy.prizes] == [True, False]


@pytest.mark.parametrize(
    "saved",
    [
        codecs.BOM_UTF8 + SAMPLE.encode(),
        SAMPLE.encode("utf-16"),
        SAMPLE.replace("\n", "\r\n"),
        SAMPLE.replace("\n", "  \n\n"),
        SAMPLE.rstrip(),
        f"---\n{SAMPLE}---\n",
    ],
    ids=["bom", "utf-16", "crlf", "spaces and blank lines", "no last newline", "document marks"],
)
def test_how_a_file_was_saved_makes_no_difference(read, saved):
    assert read(saved).model_dump() == read(SAMPLE).model_dump()


@pytest.mark.parametrize(
    ("usual", "typed"),
    [
        *(
            ("1000", typed)
            for typed in ["1,000", "1 000", "1_000", "１０００", "１，０００", "'1000'", "01000"]
        ),
        *(("3%", typed) for typed in ["3 %", "３％", "3\u00a0%"]),
        *(("2026-02-01 00:00", typed) for typed in ["2026-02-01", "2026/2/1 0:00", "2026年2月1日 00：00"]),
        *(("2026-03-01 00:00", typed) for typed in ["2026-03-01T00:00:00", "2026-02-28 24:00"]),
        ("rate: rest", "rate: Rest"),
        ("Asia/Shanghai", "asia/shanghai"),
        ("nothing: {}", "nothing: "),
        ("{id: thanks, nothing: {}}", "{<<: {id: other, nothing: {}}, id: thanks}"),
    ],
)
def test_ordinary_spellings_mean_the_same(read, usual, typed):
    assert read(edited(usual, typed)).model_dump() == read(SMALL).model_dump()


@pytest.mark.parametrize(
    ("zone", "begins", "utc_hour"),
    [
        ("timezone: Asia/Tokyo", "2026-02-01 12:00", 3),
        ("", "2026-02-01 12:00", 4),
        ("timezone: Asia/Tokyo", "2026-02-01T12:00:00Z", 12),
        ("timezone: Asia/Tokyo", "2026-02-01 12:00 +02:00", 10),
    ],
)
def test_a_time_follows_its_offset_then_its_zone_then_the_suites(read, zone, begins, utc_hour):
    campaign = read(edited("timezone: Asia/Shanghai", zone).replace("2026-02-01 00:00", begins))
    activity = messages.activity_message(campaign.activities[0], "c", "Asia/Shanghai")
    assert activity.begin_time.ToDatetime(UTC) == datetime(2026, 2, 1, utc_hour, tzinfo=UTC)


def test_an_alias_shares_a_value(read):
    campaign = read(
        edited("fallback: thanks", "fallback: &t thanks").replace("{users:", "{award: *t, users:")
    )
    assert campaign.strategies[0].blacklist.award == "thanks"


PRIZES = "strategies[0].prizes"


@pytest.mark.parametrize(
    ("good", "bad", "line", "field"),
    [
        ("campaign: c\n", "", 0, "campaign"),
        ("    strategy: s\n", "", 16, "activities[0].strategy"),
        ("stock: 1000", "stok: 1000", 11, f"{PRIZES}[0].stok"),
        ("behavior", "behaviour", 23, "rebates[0].behaviour"),
        ("nothing: {}", "nothing: {id: 1}", 4, "awards[1].nothing.id"),
        ("nothing: {}", "nothing: yes", 4, "awards[1].nothing"),
        ("nothing: {}", "nothing: {}, code: {}", 4, "awards[1]"),
        (", nothing: {}", "", 4, "awards[1]"),
        ("max: 9", "max: 0", 3, "awards[0].credit.max"),
        ("min: 1,", "min: 10,", 3, "awards[0].credit.max"),
        ("id: thanks", "id: gold", 4, "awards[1].id"),
        ("id: thanks", f"id: {'x' * 129}", 4, "awards[1].id"),
        ("id: thanks", "id: ' thanks'", 4, "awards[1].id"),
        ("id: thanks", "id: “thanks”", 4, "awards[1].id"),
        ("id: thanks", "id: ''", 4, "awards[1].id"),
        *(
            ("1000", bad, 11, f"{PRIZES}[0].stock")
            for bad in ["", "-1", "1.000", "1,00", "1e3", "10²", "null", "[1]", "1" + "0" * 16, "9" * 5000]
        ),
        *(("3%", bad, 10, f"{PRIZES}[0].rate") for bad in ["3", "1", "0,03", "-3%", "101%", "3/0", "three"]),
        ("rate: 3%", "rate: rest", 12, f"{PRIZES}[1].rate"),
        ("rate: rest", "rate: 96.99%", 8, PRIZES),
        ("rate: rest", "rate: 98%", 8, PRIZES),
        ("rate: rest", "weight: 97", 8, PRIZES),
        ("award: thanks, rate", "award: thanks, id: gold, rate", 12, f"{PRIZES}[1].id"),
        ("awards: [gold]", "awards: [glod]", 13, "strategies[0].milestones[0].awards[0]"),
        ("[u1, u2]", "u1", 14, "strategies[0].blacklist.users"),
        ("Asia/Shanghai", "Asia/Beijing", 18, "activities[0].timezone"),
        *(
            ("2026-02-01 00:00", bad, 19, "activities[0].begins")
            for bad in ["01/02/2026", "2026-02-30", "2026-02-01 24:01", "2026-02-01 8:00 PM", "0001-01-01"]
        ),
        ("2026-03-01 00:00", "2026-03-01", 20, "activities[0].ends"),
        ("2026-03-01 00:00", "2026-02-01 00:00", 20, "activities[0].ends"),
        (
            "Asia/Shanghai\n    begins: 2026-02-01 00:00",
            "CET\n    begins: 2025-10-26 02:30",
            19,
            "activities[0].begins",
        ),
        ("price: 5}", "price: 1,000}", 21, "activities[0].skus[0].000"),
        ("price: 5}", "price: 5}, {id: one, draws: 2}", 21, "activities[0].skus[1].id"),
        ("{sku: one}", "{sku: one, unit: CNY}", 23, "rebates[0].rewards[1].unit"),
        ("[{credit: 10}, {sku: one}]", "[]", 23, "rebates[0].rewards"),
        ("rate: 3%", "rate: 3%\n        rate: 4%", 11, ""),
        ("[u1, u2]", "[u1，u2]", 14, ""),
        ("        stock", "\tstock", 11, ""),
        ("stock: 1000", "stock: !!python/name:os.getcwd ''", 11, ""),
        ("stock: 1000", "stock: *nowhere", 11, ""),
        ("rebates:", "---\nrebates:", 22, ""),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_mistake_is_refused_with_its_line_and_field(refusals, good, bad, line, field):
    assert [(problem.line, problem.field) for problem in refusals(edited(good, bad))] == [(line, field)]


def test_every_mistake_is_reported_at_once_in_the_files_order(refusals):
    problems = refusals(edited("price: 5", "price: five").replace("3%", "three").replace("min: 1", "min: x"))
    assert [problem.line for problem in problems] == [3, 10, 21]


def test_stock_and_a_blacklist_need_something_to_give_instead(refusals):
    fields = {problem.field for problem in refusals(edited("    fallback: thanks\n", ""))}
    assert fields == {"strategies[0].fallback", "strategies[0].blacklist.award"}


def test_an_unknown_key_gets_a_suggestion(refusals):
    [problem] = refusals(edited("stock: 1000", "unlock-after: 1"))
    assert "did you mean 'unlock_after'?" in problem.cause


BOMB = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))


@pytest.mark.parametrize(
    "content",
    [
        "",
        "# a comment\n",
        "[a]",
        SMALL + "#" * MAX_BYTES,
        BOMB,
        "a: &a [*a]",
        "[" * 100_000,
        SAMPLE.encode("gbk"),
    ],
    ids=["empty", "comment", "list", "oversized", "alias bomb", "alias loop", "deep", "gbk"],
)
def test_what_is_no_campaign_file_is_refused_as_a_whole(refusals, content):
    assert [problem.field for problem in refusals(content)] == [""]


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(CampaignError):
        load(tmp_path / "absent.yaml")


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.integers(0, len(SMALL)), st.integers(0, 12), st.text(" \n\t:,-[]{}&*!?<'\"#%./0１a", max_size=4))
def test_any_typo_is_read_or_refused_and_never_crashes(read, start, removed, typed):
    text = SMALL[:start] + typed + SMALL[start + removed :]
    try:
        outcome = read(text)
    except CampaignError as error:
        assert error.problems
        assert all(each.cause and 0 <= each.line <= text.count("\n") + 2 for each in error.problems)
    else:
        assert isinstance(outcome, Campaign)


def test_the_json_schema_names_the_files_keys_and_no_others():
    schema = Campaign.model_json_schema()
    assert list(schema["properties"]) == [
        "campaign",
        "timezone",
        "units",
        "budgets",
        "awards",
        "stocks",
        "strategies",
        "activities",
        "shop",
        "lotteries",
        "rebates",
        "rains",
    ]
    assert all(part["additionalProperties"] is False for part in schema["$defs"].values())


@pytest.mark.parametrize(
    ("good", "bad", "cause"),
    [
        ("{id: thanks,", "{id: thanks, title: Tea, large,", "text with a comma needs quotes"),
        ("{id: thanks,", "{id: thanks, title: Prize #1,", "# starts a comment"),
        ("Asia/Shanghai", "CST", "such as Asia/Shanghai$"),
        ("{award: thanks, rate", "{award: gold, rate", r"prizes\[1\].award: 'gold' is already used"),
        ("strategy: s\n", "strategy: s\n    state: paused\n", "windfall pause"),
        ("campaign: c\n", "campaign: c\nbudgets: [{total: 1}, {total: 2}]\n", r"budgets\[1\].unit"),
        (
            "campaign: c\n",
            "campaign: c\nrains: [{id: r, company: c, total: 88.88, count: 1}]\n",
            "smallest part",
        ),
    ],
)
def test_a_common_mistake_is_told_its_real_cause(read, good, bad, cause):
    with pytest.raises(CampaignError, match=cause):
        read(edited(good, bad))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (f"```yaml\n{SMALL}```\n", "remove the ``` lines"),
        (SAMPLE.replace("campaign: spring", "campaign:\u00a0spring"), "ASCII punctuation and spaces"),
    ],
    ids=["a fence", "a no-break space before a comment"],
)
def test_a_file_pasted_from_a_page_is_told_what_came_with_it(read, content, cause):
    with pytest.raises(CampaignError, match=cause):
        read(content)


def test_a_campaign_that_cannot_work_gets_a_warning(read):
    assert list(warnings(read(SMALL))) == []
    hopeless = edited("skus: [{id: one, draws: 1, price: 5}]", "daily_limit: 5").replace(
        "stock: 1000", "unlock_after: 5"
    )
    assert len(list(warnings(read(hopeless)))) == 1  # its milestone can still give the locked prize
    assert len(list(warnings(read(hopeless.replace("awards: [gold]", "awards: [thanks]"))))) == 2


def with_expiry(text):
    return f"campaign: c\nunits:\n  - id: stars\n    expires: {text}\n"


@pytest.mark.parametrize(
    ("text", "expiry"),
    [
        ("30 days", Expiry(after=timedelta(days=30))),
        ("2027-03-31", Expiry(expire_time=datetime(2027, 3, 31, 16, tzinfo=UTC))),
        ("2027年3月31日 18:00", Expiry(expire_time=datetime(2027, 3, 31, 10, tzinfo=UTC))),
        ("{at: 2027-03-31, timezone: UTC}", Expiry(expire_time=datetime(2027, 4, 1, tzinfo=UTC))),
        (
            "{at: 2027-03-13, timezone: America/Havana}",
            Expiry(expire_time=datetime(2027, 3, 14, 5, tzinfo=UTC)),
        ),
        ("end of month", Expiry(end_of_month=0, timezone="Asia/Shanghai")),
        ("End of next month", Expiry(end_of_month=1, timezone="Asia/Shanghai")),
        ("end of year", Expiry(end_of_year=0, timezone="Asia/Shanghai")),
        ("end of next year", Expiry(end_of_year=1, timezone="Asia/Shanghai")),
        ("{months: 3}", Expiry(end_of_month=3, timezone="Asia/Shanghai")),
        ("{years: 2, timezone: UTC}", Expiry(end_of_year=2, timezone="UTC")),
    ],
)
def test_each_way_to_write_an_expiry(read, text, expiry):
    assert messages.unit_message(read(with_expiry(text)).units[0], "c", "Asia/Shanghai").expiry == expiry


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("3 months", "90 days, or {months: 3}"),
        ("1 year", "365 days, or {years: 1}"),
        ("30", "has no unit"),
        ("end of this month", "the month that it is now"),
        ("never", "leave `expires` out"),
        ("03/04/2027", "year first"),
        ("soon", "is not an expiry"),
        ("0 days", "at least 1 second"),
        ("[30 days]", "one rule"),
        ("{months: 1, years: 1}", "exactly one of"),
        ("{month: 1}", "did you mean 'months'"),
        ("{months: -1}", "at least 0"),
        ("{after: 1 day, timezone: UTC}", "same in every zone"),
        ("{at: 2027-10-31 02:30, timezone: CET}", "skip or repeat"),
    ],
)
def test_an_unclear_expiry_is_told_why(refusals, text, cause):
    [problem] = refusals(with_expiry(text))
    assert problem.line == 4 and cause in problem.cause


def with_item(keys):
    return f"{SMALL}shop: [{{id: mug, award: gold, {keys}}}]\n"


def test_a_price_can_be_in_several_units(read):
    price = "price: {points: '1,000', card-a: １}"
    campaign = read(with_item(price).replace("price: 5", price))
    item = messages.item_message(campaign.shop[0], "c", "UTC")
    [sku] = messages.activity_message(campaign.activities[0], "c", "UTC").skus
    assert [(each.unit, each.amount) for each in item.prices] == [("points", 1000), ("card-a", 1)]
    assert (sku.unit, sku.price, list(sku.extra_prices)) == ("points", 1000, item.prices[1:])


@pytest.mark.parametrize(
    ("keys", "field"),
    [
        *((f"price: {bad}", "price") for bad in ["0", "5.00", "{}", "[1]", "{points: 1,000}"]),
        ("stock: 1", "price"),
        ("price: {points: 1, CNY: 0}", "price.CNY"),
        ("price: {points: 1}, unit: CNY", "unit"),
        ("price: 1, state: draft", "state"),
        ("price: 1, release: {begins: 2027-01-01, daily: 1}", "release"),
        ("price: 1, begins: 2027-01-02, ends: 2027-01-01 00:00, timezone: UTC", "ends"),
    ],
)
def test_a_mistake_in_an_item_is_refused_at_its_key(refusals, keys, field):
    assert [(each.line, each.field) for each in refusals(with_item(keys))] == [(24, f"shop[0].{field}")]


def test_only_credit_expires(refusals):
    [problem] = refusals(edited("{sku: one}", "{sku: one, expires: 1 day}"))
    assert problem.field == "rebates[0].rewards[1].expires"


def test_the_files_zone_is_the_default_of_everything_in_it(read):
    campaign = read(with_item("price: 9") + "timezone: Asia/Tokyo")
    zones = [each.timezone for each in (*campaign.activities, *campaign.shop, *campaign.rebates)]
    assert zones == ["Asia/Shanghai", "Asia/Tokyo", "Asia/Tokyo"]


@pytest.mark.parametrize(("price", "count"), [("4", 1), ("5", 0), ("{points: 4, CNY: 1}", 0)])
def test_an_item_that_pays_more_than_it_costs_gets_a_warning(read, price, count):
    assert len(list(warnings(read(with_item(f"price: {price}"))))) == count
