"""Finding a cheat, clawing credit back, giving an award by hand, and what the statement makes of it all."""

import csv
import io

import pytest

from tests.harness import at_once, invalid
from tests.harness.activities import Fair
from tests.harness.operating import ADDRESS, command, logged, void
from windfall.api.award.v1 import award_pb2 as pb
from windfall.api.query.v1.query_pb2 import RANKING_VALUE, RECORD_KIND_GRANT
from windfall.award.tables import grants
from windfall.cli.statement.build import build_statement
from windfall.credit.tables import accounts
from windfall.errors import NotFound, RequestIdReused
from windfall.values import MAX_AMOUNT


def put_award(suite, **terms):
    id = suite.new("gift")
    return suite.client.award.put_award(award=pb.Award(id=id, campaign=id, **terms)).award.id


def test_a_clawback_takes_what_there_is_once_and_leaves_no_debt(suite, client):
    user = suite.user_with(50, "CNY")
    arguments = "clawback", user, "--unit", "CNY", "--amount", 80, "--reason", "fraud", "--request-id", "C"
    first = command(suite, *arguments, "--json")
    assert (first["amount"], first["balance"], first["replayed"]) == ("50", "0", False)
    client.credit.grant(user_id=user, unit="CNY", amount=9)
    assert "Took 0.50 CNY of 0.80 CNY" in command(suite, *arguments)
    account = client.credit.get_balance(user_id=user, unit="CNY")
    assert (account.balance, account.shortfall) == (9, 0)
    after = {"balance": "0", "amount": "80", "unit": "CNY"}
    assert logged(suite, user_id=user, actor="ops") == [("claw back credit", {"balance": "50"}, after)]


def test_a_clawback_that_found_nothing_takes_nothing_when_it_is_retried(suite, client):
    request = {"request_id": "C", "user_id": suite.new(), "amount": 5, "reason": "fraud"}
    assert client.credit.claw_back(**request).amount == 0
    client.credit.grant(user_id=request["user_id"], amount=5)
    assert client.credit.claw_back(**request).replayed and suite.balance(request["user_id"]) == 5


def test_clawbacks_and_spends_share_one_balance(suite, client):
    user = suite.user_with(100)

    def take(number):
        if number % 2:
            return client.credit.claw_back(user_id=user, amount=30, reason="fraud").amount
        return client.credit.spend(user_id=user, amount=30) and 30

    assert sum(each for each in at_once(take, range(10)) if isinstance(each, int)) == 100


@pytest.mark.core
def test_a_granted_award_is_paid_once_and_is_in_search_and_the_statement(suite, client):
    gift, user = put_award(suite, credit={"min": 10, "max": 20}), suite.new()
    request = {"request_id": "G", "user_id": user, "award_id": gift, "reason": "sorry"}
    replies = at_once(lambda _: client.award.grant_award(**request), range(5))
    [(draw_id, amount)] = {(each.win.draw_id, each.win.amount) for each in replies}
    assert sum(not each.replayed for each in replies) == 1 and 10 <= amount <= 20
    with pytest.raises(RequestIdReused):
        client.award.grant_award(**request, amount=15)
    suite.wait_for_events()
    assert suite.balance(user) == amount
    [record] = client.query.search_records(user_id=user)
    assert (record.kind, record.id, record.amount) == (RECORD_KIND_GRANT, draw_id, amount)
    statement = build_statement(client, gift, None, None, "UTC")
    assert (statement.money[0].funded, statement.money[0].paid, statement.faults) == (amount, amount, [])
    assert draw_id in command(suite, "user", user, "--request-id", "G")
    assert suite.caught(grants, suite.rows(grants, user_id=user)[0]) == {"wins"}
    assert void(suite, {"user_id": user, "draw_id": draw_id}, restock=True).win.void.recovered == amount


def test_a_granted_award_is_delivered_like_any_other(suite, client):
    voucher, lamp, user = put_award(suite, code={}), put_award(suite, physical={}), suite.new()
    client.award.add_codes(award_id=voucher, codes=["GIFT"])
    given = command(suite, "award", user, voucher, "--reason", "sorry", "--json")
    assert (given["state"], given["code"]) == ("WIN_STATE_DELIVERED", "hidden")
    assert "is unclaimed" in command(suite, "award", user, lamp, "--reason", "sorry")
    assert "given by hand" in command(suite, "user", user)
    unclaimed, delivered = client.award.list_wins(user_id=user)
    client.award.claim_win(user_id=user, draw_id=unclaimed.draw_id, address=ADDRESS)
    assert client.award.ship_win(user_id=user, draw_id=unclaimed.draw_id).win.state == pb.WIN_STATE_DELIVERED
    assert delivered.code == "GIFT"


def test_a_grant_names_an_award_and_an_amount_that_it_can_pay(suite, client):
    request = {"user_id": suite.new(), "reason": "sorry"}
    gift, lamp = put_award(suite, credit={"min": 10, "max": 20}), put_award(suite, physical={})
    assert client.award.grant_award(**request, award_id=gift, amount=20).win.amount == 20
    for award_id, amount in ((gift, 21), (lamp, 1)):
        with invalid("amount"):
            client.award.grant_award(**request, award_id=award_id, amount=amount)
    with pytest.raises(NotFound):
        client.award.grant_award(**request, award_id=suite.new())


def test_users_are_ranked_by_wins_and_by_value(suite, client):
    fair = Fair(suite, draws=10)
    often, lucky, never, rich = (fair.player() for _ in range(4))
    fair.only(credit={"min": 2})
    [first, *_] = fair.draw(often, 5).results
    fair.only(physical={}, cost=900, cost_unit="CNY")
    fair.draw(lucky, 2)
    fair.only(credit={"min": MAX_AMOUNT})
    fair.draw(rich)
    fair.only(nothing={})
    fair.draw(often), fair.draw(never, 9)
    suite.wait_for_events()
    void(suite, {"user_id": often, "draw_id": first.draw_id})
    suite.wait_for_events()

    def ranked(**fields):
        users = client.query.rank_users(activity_id=fair.id, **fields).users
        return [(each.user_id, each.draws, each.wins, each.voided, int(each.value)) for each in users]

    assert ranked() == [(often, 6, 5, 1, 10), (lucky, 2, 2, 0, 0), (rich, 1, 1, 0, MAX_AMOUNT)]
    assert [each[0] for each in ranked(ranking=RANKING_VALUE, limit=2)] == [rich, often]
    assert ranked(ranking=RANKING_VALUE, unit="CNY", limit=1) == [(lucky, 2, 2, 0, 1800)]
    assert ranked(begin_time=suite.clock.now()) == []
    sheet = command(suite, "search", "--activity", fair.id, "--rank", "wins", "--csv", role="support")
    assert [row[0] for row in csv.reader(io.StringIO(sheet))][1:] == [often, lucky, rich]
    assert "needs --activity" in command(suite, "search", "--rank", "wins", exits=2)


def test_a_strategys_blacklist_can_be_listed(suite, client):
    fair, users = Fair(suite), sorted(suite.new() for _ in range(3))
    client.strategy.update_blacklist(strategy_id=fair.id, add_user_ids=users)
    found = client.strategy.list_blacklist_entries(strategy_id=fair.id, page_size=2)
    assert [each.user_id for each in found] == users
    assert [each["user_id"] for each in command(suite, "blacklist", fair.id, "--json")] == users
    assert "NOT_FOUND" in command(suite, "blacklist", suite.new(), exits=2)


def test_the_statement_of_all_credit_ends_with_what_users_hold(suite, client):
    company, user = suite.new("company"), suite.user_with(500)
    suite.wait_for_events()
    begins = suite.clock.now()
    client.credit.grant(company_id=company, amount=1000)
    packet = client.redpacket.send(sender_id=user, funder_company_id=company, total=60, count=1).packet
    client.redpacket.grab(packet_id=packet.id, user_id=user)
    client.credit.spend(user_id=user, amount=7)
    client.credit.claw_back(user_id=user, amount=3, reason="fraud")
    suite.wait_for_events()
    statement = build_statement(client, "", begins, None, "UTC")
    assert [(each.source, each.added, each.taken) for each in statement.sources] == [
        ("caller", 0, 7),
        ("clawback", 0, 3),
        ("grab", 60, 0),
    ]
    assert statement.faults == [] and "points" in [each.unit for each in statement.holdings]
    for each in statement.holdings:
        owners = {row.user_id: row.balance for row in suite.rows(accounts, unit=each.unit)}
        of_companies = sum(balance for owner, balance in owners.items() if owner.startswith(" "))
        assert (each.held_by_companies, each.held_by_users) == (
            of_companies,
            sum(owners.values()) - of_companies,
        )
    held = f"{statement.holdings[-1].held_by_users:,} points"
    assert command(suite, "statement", role="support").rstrip().endswith(held)
    assert "held,points,held by users" in command(suite, "statement", "--csv").splitlines()[-1]
