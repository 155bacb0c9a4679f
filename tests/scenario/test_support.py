"""`windfall user` and `windfall statement`, on a campaign that has been through everything."""

import csv
import io
import json
import re
from collections import Counter
from types import SimpleNamespace

import pytest

from tests.harness.forking import windfall
from windfall.api.award.v1.award_pb2 import Address
from windfall.cli import campaign
from windfall.cli.statement.build import build_statement
from windfall.credit.tables import entries
from windfall.tokens import Keys

FILE = """\
campaign: X
budgets: [{total: 100000}]
awards:
  - {id: X-points, credit: {min: 1, max: 50}}
  - {id: X-lamp, physical: {}, cost: 6900, unit: CNY}
  - {id: X-code, code: {}, cost: 100, unit: CNY}
strategies:
  - id: X
    fallback: X-points
    prizes: [{award: X-lamp, rate: 100%, stock: 2, unlock_after: 1}, {award: X-code, rate: 0%}]
    milestones: [{at: 5, awards: [X-code]}]
activities: [{id: X, strategy: X, skus: [{id: X, draws: 5, price: 20}]}]
rebates:
  - {id: X, behavior: X, rewards: [{credit: 10, per: 100}], caps: [{per: day, times: 5}]}
  - {id: X-daily, behavior: X-daily, rewards: [{credit: 3}, {credit: 9, streak: {every: 7}}]}
rains:
  - {id: X-closed, company: X, unit: CNY, total: 10000, count: 10}
  - {id: X-open, company: X, unit: CNY, total: 700, count: 7, split: equal}
"""
HOSTILE = {"recipient": '=HYPERLINK("http://x")', "street": "东路 1 号,\n3", "phone": "013800000000"}


@pytest.fixture(scope="module")
def run(suite, tmp_path_factory):
    """What was done, added up from the replies."""
    client, id, user = suite.client, suite.new("support"), suite.new()
    file = tmp_path_factory.mktemp("support") / "campaign.yaml"
    file.write_text(FILE.replace("X", id))
    client.credit.grant(company_id=id, unit="CNY", amount=10000)
    with pytest.raises(
        campaign.CampaignError,
        match=rf":\d+: rains\[1\].total: {id} has 100.00 CNY .* needs 107.00 CNY .* --amount 700",
    ):
        campaign.apply(client, campaign.load(file))
    client.credit.grant(company_id=id, unit="CNY", amount=700)
    assert len(campaign.apply(client, campaign.load(file))) == 10
    assert campaign.apply(client, campaign.load(file)) == []

    grabbed = sum(
        client.redpacket.grab(packet_id=f"{id}-{rain}", user_id=user).amount for rain in ("closed", "open")
    )
    returned = client.redpacket.close_packet(packet_id=f"{id}-closed").packet.returned_amount
    rewards = [
        *client.rebate.check_in(user_id=user, behavior=f"{id}-daily").rewards,
        *client.rebate.report_behavior(request_id="pay", user_id=user, behavior=id, amount=1000).rewards,
    ]
    client.activity.exchange(user_id=user, sku_id=id)
    [takeback] = client.rebate.reverse_behavior(
        request_id="back", user_id=user, report_request_id="pay"
    ).takebacks
    results = client.activity.draw(request_id="spin", user_id=user, activity_id=id, count=5).results
    suite.wait_for_events()
    client.award.claim_win(user_id=user, draw_id=results[1].draw_id, address=Address(**HOSTILE))
    replaced = client.award.compensate_win(user_id=user, draw_id=results[2].draw_id, amount=500).win.amount
    suite.wait_for_events()
    return SimpleNamespace(
        id=id,
        user=user,
        results=results,
        grabbed=grabbed,
        returned=returned,
        earned=sum(reward.credit.amount for reward in rewards),
        won=sum(result.amount for result in results) + replaced,
        takeback=takeback,
    )


def statement(suite, run, *options, **outcome):
    return windfall("statement", "--campaign", run.id, "--target", suite.target, *options, **outcome)


def lines(money):
    return {(line.pop("unit"), line.pop("flow")): tuple(line.values()) for line in money}


def test_the_statements_totals_are_those_of_the_replies(suite, run):
    shown = json.loads(statement(suite, run, "--json"))
    packets = 0, 10700, run.grabbed, run.returned, 600, 0, 0
    assert lines(shown["money"]) == {
        ("CNY", "packets"): packets,
        ("CNY", "total"): packets,
        ("points", "prizes"): (0, run.won, run.won, 0, 0, 0, 0),
        ("points", "rebates"): (0, run.earned, run.earned, 0, 0, run.takeback.recovered, 0),
        ("points", "total"): (0, run.won + run.earned, run.won + run.earned, 0, 0, run.takeback.recovered, 0),
    }
    assert {note["item"]: note["amount"] for note in shown["notes"]} == {
        "in flight, in open packets": 600,
        "reversals' shortfall": run.takeback.shortfall,
        "draws sold": 20,
    }
    assert {tuple(each.values()) for each in shown["prizes"]} == {
        (f"{run.id}-code", "pending", 1, 100, "CNY"),
        (f"{run.id}-lamp", "claimed", 1, 6900, "CNY"),
        (f"{run.id}-lamp", "compensated", 1, 500, "points"),
        (f"{run.id}-points", "delivered", 2, run.won - 500, "points"),
    }


def test_users_text_stays_text_in_the_spreadsheet(suite, run):
    rows = list(csv.DictReader(io.StringIO(statement(suite, run, "--csv").removeprefix("\ufeff"))))
    assert Counter(row["section"] for row in rows) == {"money": 5, "also": 3, "prizes": 4, "to ship": 1}
    assert [rows[-1][field] for field in HOSTILE] == [
        '\'=HYPERLINK("http://x")',
        HOSTILE["street"],
        "'013800000000",
    ]
    assert (rows[0]["funded"], rows[0]["campaign"]) == ("10700", run.id)


def test_periods_join_up_and_what_is_unpaid_is_in_flight(suite, run):
    late = suite.new()
    boundary = suite.clock.now()
    assert suite.client.redpacket.grab(packet_id=f"{run.id}-open", user_id=late).amount == 100
    suite.wait_for_events()
    [first, *_] = build_statement(suite.client, run.id, None, boundary, "UTC").money
    [second, *_] = build_statement(suite.client, run.id, boundary, None, "UTC").money
    assert (first.in_flight, second.brought_forward, second.paid, second.in_flight) == (600, 600, 100, 500)
    [entry] = suite.rows(entries, user_id=late)
    with suite.corrupted(entries, entry):
        assert build_statement(suite.client, run.id, None, None, "UTC").money[0].in_flight == 600
    with suite.corrupted(entries, entry, amount=101):
        assert "paid 0.01 CNY more than was grabbed" in statement(suite, run, exits=1)
    assert "future" in statement(suite, run, "--from", "9000-01-01", exits=2)
    assert "no records" in statement(suite, run, "--from", "2020-01-01", "--to", "2020-01-01")


def test_one_screen_says_why_each_draw_came_out_and_where_its_prize_is(suite, run):
    screen = windfall("user", run.user, "--target", suite.target)
    line = {
        result.draw_number: next(n for n in screen.splitlines() if n.rstrip().endswith(result.draw_id))
        for result in run.results
    }
    paid = {entry.source.id: entry.id for entry in suite.client.credit.list_entries(user_id=run.user)}
    assert "locked" in line[1] and paid[run.results[0].draw_id] in line[1]
    assert "claimed" in line[2].split()
    assert "compensated" in line[3] and paid[run.results[2].draw_id] in line[3]
    assert "lamp sold out" in line[4]
    assert "milestone" in line[5] and "pool of codes is empty" in line[5]
    assert f"{suite.balance(run.user):,} points" in screen.splitlines()[0]
    assert "100 points (delivered, 83 points reversed, 17 points short)" in screen
    assert f"{run.id}-daily" in windfall("user", run.user, "--limit", 1, "--target", suite.target)


@pytest.mark.parametrize(
    ("request_id", "rpcs", "draws", "amounts"),
    [
        ("spin", ["Draw"], 5, []),
        ("pay", ["ReportBehavior"], 0, ["100"]),
        ("back", ["ReverseBehavior"], 0, ["-83"]),
        ("never", [], 0, []),
    ],
)
def test_a_request_id_leads_to_what_it_did(suite, run, request_id, rpcs, draws, amounts):
    found = json.loads(
        windfall("user", run.user, "--request-id", request_id, "--target", suite.target, "--json")
    )
    assert ([each["rpc"] for each in found["footprints"]], len(found["draws"])) == (rpcs, draws)
    assert [entry["amount"] for entry in found["entries"]] == amounts


def test_an_undelivered_win_is_shown_however_old(suite, run):
    command = "user", run.user, "--limit", 1, "--target", suite.target
    lamp, code = run.results[1].draw_id, run.results[4].draw_id
    [line] = [line for line in windfall(*command).splitlines() if lamp in line]
    assert "claimed" in line.split()
    found = json.loads(windfall(*command, "--json"))
    assert [win["draw_id"] for win in found["undelivered"]] == [code, lamp]
    assert (len(found["draws"]), found["blacklists"]) == (1, [])


def test_support_staff_see_which_strategies_blacklist_a_user(suite, run):
    suite.client.strategy.update_blacklist(strategy_id=run.id, add_user_ids=[user := suite.new()])
    keys = Keys(suite.settings)
    env = {"WINDFALL_TOKEN": keys.sign("desk", ["support"], 3600)} if keys else {}
    command = "user", user, "--target", suite.target
    assert f"Blacklisted on the strategy {run.id}" in windfall(*command, env=env)
    suite.client.strategy.update_blacklist(strategy_id=run.id, remove_user_ids=[user])
    assert "lacklist" not in windfall(*command, env=env)


def test_a_user_can_be_looked_up_without_the_strategy_service(suite, run):
    address = suite.nodes[0].address
    target = ",".join(f"{name}={address}" for name in ("credit", "activity", "award", "rebate"))
    screen = windfall("user", run.user, "--target", target)
    assert "blacklists could not be read" in screen and run.results[0].draw_id in screen


@pytest.mark.parametrize(("zone", "offset"), [("", "+08:00"), ("Asia/Kolkata", "+05:30")])
def test_every_command_prints_times_in_one_zone_whatever_the_machines(suite, run, zone, offset):
    for command in (
        ("user", run.user),
        ("odds", run.id),
        ("wins", "list", "claimed"),
        ("search", "--user", run.user),
        ("statement", "--campaign", run.id),
    ):
        screen = windfall(*command, "--target", suite.target, env={"WINDFALL_TIMEZONE": zone})
        assert set(re.findall(r"-\d\d \d\d:\d\d:\d\d ?([^\s,]+)", screen)) == {offset}, command
