"""The example of an annual party, run with the command line, and lotteries in campaign files."""

import json
from pathlib import Path

import aiohttp
import pytest

from tests.harness.forking import windfall
from tests.harness.lottery import PRICE, Tombola
from tests.harness.operating import command
from windfall.cli.campaign import apply, load, warnings
from windfall.cli.campaign.problems import CampaignError

EXAMPLE = Path(__file__).parents[2] / "examples/campaigns/annual-party.yaml"
GIVEAWAY = """
campaign: ID
timezone: Asia/Shanghai
budgets: [{total: 100}]
awards: [{id: ID-bonus, credit: {min: 10, max: 30}}]
lotteries:
  - id: ID
    ends: 2099-01-31 00:00
    draw_at: 2099-01-31 00:00
    price: {points: 5, CNY: 1}
    segments: [vip]
    public_value_source: the index
    tiers: [{award: ID-bonus, winners: 5}]
"""


def written(tmp_path, text):
    (path := tmp_path / "campaign.yaml").write_text(text)
    return path


def test_the_staff_are_imported_drawn_tier_by_tier_and_the_saved_proof_verifies(suite, client, tmp_path):
    campaign, sheet, proof = load(EXAMPLE), tmp_path / "staff.csv", tmp_path / "proof.json"
    assert list(warnings(campaign)) == []
    apply(client, campaign)
    rows = "".join(f"同事{n},staff{n:03},{1 + n % 3}\n" for n in range(20))
    sheet.write_text(f"姓名,用户ID,票数\n{rows}同事,staff099,4\n")
    importing = "lottery", "import", "annual-party", sheet, "--tickets-column", "票数"
    assert "staff.csv:22" in command(suite, *importing, exits=2)
    assert command(suite, *importing, "--skip-row", 22, "--json")["changed_count"] == 20

    third = command(suite, "lottery", "draw", "annual-party", "--tier", "third", "--json")
    assert (third["status"]["ticket_count"], len(third["winners"])) == ("39", 10)
    assert "secret" in command(suite, "verify", "--lottery", "annual-party", exits=3)
    absent = third["winners"][0]
    suite.wait_for_events()
    replacing = "lottery", "replace", "annual-party", absent["user_id"], "--reason", "left early"
    assert "wins third in place of" in command(suite, *replacing)
    assert "absent, and replaced" in command(suite, "lottery", "draw", "annual-party")
    assert "third, but was replaced" in command(suite, "user", absent["user_id"], role="support")
    assert apply(client, campaign) == []

    command(suite, "verify", "--lottery", "annual-party", "--save", proof)
    noted = "--entrants-digest", third["status"]["entrants_digest"], "--alias", absent["alias"]
    assert "come out the same: 15" in windfall("verify", proof, *noted)
    assert "staff" not in proof.read_text()
    saved = json.loads(proof.read_text())
    proof.write_text(json.dumps(saved | {"entrants": saved["entrants"][1:]}))
    assert "do not match their digest" in windfall("verify", proof, exits=1)


def test_a_lottery_is_closed_and_cancelled_by_command_and_its_refund_is_explained(suite, client):
    lottery, user = Tombola(suite, **PRICE, title="Tombola"), suite.user_with(10)
    lottery.enter(user)
    assert "with 1 entrant and 1 ticket" in command(suite, "lottery", "close", lottery.id)
    assert "refunded" in command(suite, "lottery", "cancel", lottery.id, "--reason", "a storm")
    listed = command(suite, "lottery", "list", "--campaign", lottery.id)
    assert listed.split()[-5:] == ["10", "points", "by", "hand", "cancelled"]
    told = [(each.kind, each.title) for each in client.credit.list_history(user_id=user)]
    assert told[:2] == [("tickets_refund", "Tombola"), ("tickets", "Tombola")]


def test_a_lottery_is_simulated_exported_renamed_and_shifted(suite, client, tmp_path):
    id, copy = suite.new("giveaway"), suite.new("copy")
    path = written(tmp_path, GIVEAWAY.replace("ID", id))
    assert list(warnings(load(path))) == [f"the lottery {id} pays its prizes outside the budget of points"]
    [report] = json.loads(windfall("simulate", path, "--users", 3, "--json"))["lotteries"]
    assert [report["tiers"][0][key] for key in ("won", "left", "cost", "most")] == [3, 2, 60, 90]
    assert report["tickets_sold"] == {"points": 15, "CNY": 3}

    apply(client, load(path))
    assert apply(client, load(written(tmp_path, command(suite, "export", id)))) == []
    apply(
        client, load(written(tmp_path, command(suite, "export", id, "--rename", copy, "--shift", "1 month")))
    )
    old, new = (client.activity.get_lottery(lottery_id=each) for each in (id, copy))
    assert (new.lottery.tiers[0].award_id, new.lottery.prices) == (f"{copy}-bonus", old.lottery.prices)
    assert new.lottery.draw_time == new.lottery.end_time
    assert new.lottery.draw_time.ToJsonString() == "2099-02-28T16:00:00Z"
    assert new.status.commitment != old.status.commitment


@pytest.mark.parametrize(
    ("old", "new", "field"),
    [
        ("draw_at: 2099-01-31", "draw_at: 2099-01-30", "lotteries[0].draw_at"),
        ("[{award: ID-bonus, winners: 5}]", "[{award: ID-bonus}, {award: ID-bonus}]", "tiers[1].award"),
        ("[{award: ID-bonus, winners: 5}]", "[{award: ID-bonsu}]", "tiers[0].award"),
        ("CNY: 1", "gold: 1", "price.gold"),
    ],
)
def test_a_mistake_in_a_lottery_is_reported_at_its_key(suite, client, tmp_path, old, new, field):
    with pytest.raises(CampaignError) as refusal:
        apply(client, load(written(tmp_path, GIVEAWAY.replace(old, new).replace("ID", suite.new("wrong")))))
    assert [each.field.endswith(field) for each in refusal.value.problems] == [True]


async def test_the_public_page_masks_winners_and_leaves_out_one_who_was_erased(suite, client):
    lottery, users = Tombola(suite), [f"1381234567{n}" for n in range(2)]
    lottery.give(dict.fromkeys(users, 1))
    seed, (first, second) = lottery.draw().seed, lottery.winners()
    client.credit.erase_user(user_id=first.user_id, reason="asked")
    async with aiohttp.ClientSession(f"http://{suite.nodes[-1].web_address}") as http:
        text = await (await http.get("/api/lottery", params={"id": lottery.id})).text()
        assert [(await http.get(f"/api/lottery?id={id}")).status for id in ("never-put", "")] == [404, 400]
    shown = json.loads(text)
    assert [(each["user"], each["alias"]) for tier in shown["tiers"] for each in tier["winners"]] == [
        ("", first.alias),
        (f"13***{second.user_id[-2:]}", second.alias),
    ]
    assert (shown["seed"], [tier["prizes_left"] for tier in shown["tiers"]]) == (seed, [0, 1])
    assert "138123" not in text and lottery.verified() == 2
