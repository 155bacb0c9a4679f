"""The credit ledger: grants, spends, refunds and their audit."""

from functools import partial
from random import Random

import pytest

from tests.harness import at_once, invalid
from windfall.api.credit.v1 import credit_pb2 as pb
from windfall.credit.tables import accounts, entries, verdicts
from windfall.errors import (
    AlreadyRefunded,
    InsufficientCredit,
    LimitExceeded,
    RefundTooLarge,
    RequestCancelled,
    RequestIdReused,
)

pytestmark = pytest.mark.core


def test_grants_at_once_meet_in_one_account(suite, client):
    user = suite.new()
    at_once(lambda amount: client.credit.grant(user_id=user, amount=amount), [30, 50])
    assert list(client.credit.list_balances(user_id=user)) == [
        pb.Balance(unit="points", balance=80, lifetime_total=80)
    ]


def test_a_spend_past_the_balance_is_refused(suite, client):
    user = suite.user_with(5)
    with pytest.raises(InsufficientCredit) as refusal:
        client.credit.spend(user_id=user, amount=20)
    assert refusal.value.metadata == {"balance": "5", "needed": "20"}
    assert suite.balance(user) == 5


def test_racing_spends_never_overdraw(suite, client):
    user = suite.user_with(10)
    outcomes = at_once(lambda _: client.credit.spend(user_id=user, amount=3), range(20))
    assert sum(isinstance(each, InsufficientCredit) for each in outcomes) == 17
    assert suite.balance(user) == 1


@pytest.mark.parametrize(("rpc", "balance"), [("grant", 1100), ("spend", 900)])
def test_a_request_id_means_one_request(suite, client, rpc, balance):
    user, call = suite.user_with(1000), getattr(client.credit, rpc)
    first = call(request_id="K", user_id=user, amount=100)
    with pytest.raises(RequestIdReused):
        call(request_id="K", user_id=user, amount=200)
    again = call(request_id="K", user_id=user, amount=100, unit="points")
    assert (first.replayed, again.replayed, again.entry_id) == (False, True, first.entry_id)
    assert again.balance == suite.balance(user) == balance


def test_request_ids_are_scoped_to_origin_rpc_and_user(suite, client):
    user, other = suite.new(), suite.new()
    client.credit.grant(request_id="K", user_id=user, amount=10)
    client.credit.grant(request_id="K", user_id=other, amount=20)
    suite.client_of("another-system").credit.grant(request_id="K", user_id=user, amount=30)
    client.credit.spend(request_id="K", user_id=user, amount=1)
    assert (suite.balance(user), suite.balance(other)) == (39, 20)


def test_retries_sent_at_once_have_one_effect(suite, client):
    user = suite.new()
    replies = at_once(lambda _: client.credit.grant(request_id="K", user_id=user, amount=7), range(20))
    assert sum(not reply.replayed for reply in replies) == 1
    assert suite.balance(user) == 7


def test_the_client_retries_a_lost_reply_under_the_same_id(suite, client):
    user = suite.new()
    with suite.faults.losing_replies("Grant", only_first=True):
        assert client.credit.grant(user_id=user, amount=7).replayed
    assert suite.balance(user) == 7


def test_a_refused_spend_stays_refused_after_a_top_up(suite, client):
    user = suite.user_with(5)
    for _ in range(2):
        with pytest.raises(InsufficientCredit):
            client.credit.spend(request_id="K", user_id=user, amount=20)
        client.credit.grant(user_id=user, amount=100)
    with pytest.raises(RequestIdReused):
        client.credit.spend(request_id="K", user_id=user, amount=1)
    assert suite.balance(user) == 205


def test_a_spend_is_refunded_once(suite, client):
    user = suite.user_with(50, "CNY")
    client.credit.spend(request_id="S", user_id=user, unit="CNY", amount=20)
    first = client.credit.refund(request_id="R", user_id=user, spend_request_id="S")
    assert (first.amount, first.unit, first.balance) == (20, "CNY", 50)
    assert client.credit.refund(request_id="R", user_id=user, spend_request_id="S").replayed
    with pytest.raises(RequestIdReused):
        client.credit.refund(request_id="R", user_id=user, spend_request_id="T")
    with pytest.raises(AlreadyRefunded):
        client.credit.refund(user_id=user, spend_request_id="S")
    assert client.credit.spend(request_id="S", user_id=user, unit="CNY", amount=20).replayed
    totals = client.credit.get_balance(user_id=user, unit="CNY")
    assert (totals.balance, totals.lifetime_total) == (50, 50)


def test_a_spend_is_refunded_in_parts_and_never_by_more_than_it_took(suite, client):
    user = suite.user_with(100)
    client.credit.spend(request_id="S", user_id=user, amount=100)
    refund = partial(client.credit.refund, user_id=user, spend_request_id="S")
    assert [refund(request_id=id, amount=30).balance for id in ("R", "T", "R")] == [30, 60, 30]
    with pytest.raises(RefundTooLarge, match="40 of spend 'S' is left") as refusal:
        refund(amount=50)
    assert refusal.value.metadata["left"] == "40"
    with pytest.raises(RequestIdReused):
        refund(request_id="R")
    with invalid("amount"):
        refund(amount=0)
    outcomes = at_once(lambda _: refund(amount=15), range(6))
    assert sum(isinstance(each, pb.RefundResponse) for each in outcomes) == 2
    assert (refund().amount, suite.balance(user)) == (10, 100)
    with pytest.raises(AlreadyRefunded):
        refund(amount=1)


def test_only_its_origin_can_refund_a_spend(suite, client):
    user = suite.user_with(50)
    client.credit.spend(request_id="S", user_id=user, amount=20)
    assert suite.client_of("another-system").credit.refund(user_id=user, spend_request_id="S").amount == 0
    assert suite.balance(user) == 30


@pytest.mark.parametrize("amount", [None, 5])
def test_a_refund_that_arrives_first_blocks_its_spend(suite, client, amount):
    user = suite.user_with(50)
    assert client.credit.refund(request_id="R", user_id=user, spend_request_id="S", amount=amount).amount == 0
    with pytest.raises(RequestCancelled):
        client.credit.spend(request_id="S", user_id=user, amount=20)
    assert client.credit.refund(request_id="R", user_id=user, spend_request_id="S", amount=amount).replayed
    assert suite.balance(user) == 50


def test_a_spend_racing_its_refund_always_ends_undone(suite, client):
    user = suite.user_with(50)

    def either(n):
        if n % 2:
            return client.credit.refund(user_id=user, spend_request_id=f"S{n // 2}")
        return client.credit.spend(request_id=f"S{n // 2}", user_id=user, amount=1)

    outcomes = at_once(either, range(40))
    assert all(isinstance(each, pb.SpendResponse | RequestCancelled) for each in outcomes[0::2]), outcomes
    assert all(isinstance(each, pb.RefundResponse) for each in outcomes[1::2]), outcomes
    assert suite.balance(user) == 50


def test_the_ledger_follows_a_simple_model(suite, client):
    random, user = Random(7), suite.new()
    balance, history, refundable = 0, [], {}
    for step in range(120):
        amount, action = random.randint(1, 30), random.choice(["grant", "spend", "spend", "refund"])
        if action == "grant":
            client.credit.grant(user_id=user, amount=amount)
        elif action == "refund" and refundable:
            spend, amount = refundable.popitem()
            client.credit.refund(user_id=user, spend_request_id=spend)
        elif amount <= balance:
            client.credit.spend(request_id=f"S{step}", user_id=user, amount=amount)
            refundable[f"S{step}"], amount = amount, -amount
        else:
            with pytest.raises(InsufficientCredit):
                client.credit.spend(user_id=user, amount=amount)
            continue
        balance += amount
        history.append((amount, balance))
    listed = client.credit.list_entries(user_id=user, page_size=7)
    assert [(entry.amount, entry.balance) for entry in listed] == history[::-1]


def test_entries_say_what_they_are_for(suite, client):
    user, note = suite.user_with(1), "'; DROP TABLE accounts; -- 100% \\ 🧧"
    source = pb.Source(kind="order", id="007")
    client.credit.grant(user_id=user, unit="CNY", amount=9, reason=note, campaign="spring", source=source)
    [entry] = client.credit.list_entries(user_id=user, unit="CNY")
    assert (entry.origin, entry.campaign, entry.source, entry.reason) == ("tests", "spring", source, note)


def test_ids_are_compared_byte_for_byte(suite, client):
    users = ["Ab", "ab", "16", "016", "张三", "🧧", "🎁", "15947634569000323", "é", "e", "🧧" * 128]
    for amount, user in enumerate(users, 1):
        client.credit.grant(user_id=user, unit="CNY", amount=amount, reason="ids")
    for amount, user in enumerate(users, 1):
        own = [e for e in client.credit.list_entries(user_id=user) if e.reason == "ids"]
        assert [(entry.user_id, entry.amount) for entry in own] == [(user, amount)]


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("request_id", "x" * 129),
        ("user_id", ""),
        ("user_id", " ada"),
        ("user_id", "ada\u3000"),
        ("user_id", "a\nb"),
        ("unit", "cny"),
        ("amount", 0),
        ("amount", -1),
        ("amount", 10**15 + 1),
        ("reason", "x" * 257),
        ("campaign", "\x00"),
    ],
)
def test_bad_input_names_its_field_and_changes_nothing(suite, client, field, value):
    user = suite.user_with(5)
    for rpc in (client.credit.grant, client.credit.spend):
        with invalid(field):
            rpc(**{"user_id": user, "amount": 1, field: value})
    assert suite.balance(user) == 5


def test_an_oversized_request_is_refused(client):
    with invalid("request"):
        client.credit.grant(user_id="ada", amount=1, reason="x" * 5 * 2**20)


def test_a_page_token_belongs_to_its_query(suite, client):
    for token in ("nonsense", "W10=", "MQ==", "张三"):
        with invalid("page_token"):
            list(client.credit.list_entries(user_id="ada", page_token=token))
    with invalid("page_size"):
        list(client.credit.list_entries(user_id="ada", page_size=-1))


def test_a_lifetime_total_has_a_limit(suite, client):
    user = suite.user_with(1)
    [account] = suite.rows(accounts, user_id=user)
    with suite.corrupted(accounts, account, lifetime_total=10**18), pytest.raises(LimitExceeded):
        client.credit.grant(user_id=user, amount=1)


def test_the_audit_catches_each_corruption(suite, client):
    user = suite.user_with(50)
    client.credit.spend(request_id="S", user_id=user, amount=20)
    client.credit.refund(user_id=user, spend_request_id="S")
    [account], [verdict] = suite.rows(accounts, user_id=user), suite.rows(verdicts, user_id=user)
    grant, refund, spend = sorted(suite.rows(entries, user_id=user), key=lambda entry: entry.operation)

    assert suite.caught(accounts, account, balance=51) == {"balances"}
    assert suite.caught(accounts, account, lifetime_total=51) == {"lifetime-totals"}
    assert suite.caught(entries, spend, balance=-1) == {"balances"}
    assert suite.caught(entries, refund, amount=21) == {"balances", "refunds"}
    assert suite.caught(verdicts, verdict) == {"refunds"}
    assert suite.caught(entries, grant, origin="windfall.award") == {"ledger"}
