"""Packets in group chats: scopes, recipients, share bounds, other funders and closing."""

import pytest

from tests.harness import at_once, invalid
from tests.harness.packets import amounts, crowd, current, grab, grab_all, send
from windfall.api.errors.v1.errors_pb2 import REASON_NOT_FOUND
from windfall.api.redpacket.v1 import redpacket_pb2 as pb
from windfall.errors import InsufficientCredit, NotFound


def test_a_scope_must_be_asserted_even_once_the_packet_has_gone(suite, client):
    packet, member = send(suite, 10, 1, scope_id="family"), suite.new()

    def outcome(user, scope):
        return client.redpacket.grab(packet_id=packet.id, user_id=user, scope_id=scope).outcome

    assert {outcome(member, scope) for scope in ("", "Family")} == {pb.OUTCOME_NOT_ELIGIBLE}
    assert outcome(member, "family") == pb.OUTCOME_WON
    for _ in range(8):  # enough for it to be answered from memory
        answers = outcome(member, ""), outcome(suite.new(), ""), outcome(suite.new(), "family")
        assert answers == (pb.OUTCOME_WON, pb.OUTCOME_NOT_ELIGIBLE, pb.OUTCOME_SOLD_OUT)


def test_only_recipients_win(suite):
    invited = crowd(suite, 3)
    packet = send(suite, 10, 2, recipient_ids=invited)
    for _ in range(4):
        outcomes = [reply.outcome for reply in grab_all(suite, packet, [suite.new(), *invited])]
        assert outcomes == [pb.OUTCOME_NOT_ELIGIBLE, pb.OUTCOME_WON, pb.OUTCOME_WON, pb.OUTCOME_SOLD_OUT]
    with invalid("count"):
        send(suite, 10, 4, recipient_ids=invited)


def test_one_call_gets_every_packet_of_a_chat(suite, client):
    viewer = suite.new()
    won, open_, private = (
        send(suite, 9, 3),
        send(suite, 9, 3, scope_id="g"),
        send(suite, 9, 1, recipient_ids=["x"]),
    )
    amount = grab(suite, won, viewer).amount
    ids = [won.id, open_.id, private.id, "nowhere"]
    *found, missing = client.redpacket.batch_get_packets(packet_ids=ids, user_id=viewer, scope_id="g").results
    assert [(r.view.packet.id, r.view.grab.amount, r.view.eligible) for r in found] == [
        (won.id, amount, True),
        (open_.id, 0, True),
        (private.id, 0, False),
    ]
    assert missing.error.reason == REASON_NOT_FOUND


def test_shares_keep_within_their_bounds(suite):
    shares = amounts(suite, send(suite, 1000, 20, min_share=45, max_share=52))
    assert sum(shares) == 1000 and 45 <= min(shares) < max(shares) <= 52
    with invalid("total"):
        send(suite, 1000, 20, min_share=51)


def test_a_company_and_a_user_of_one_id_have_separate_accounts(suite, client):
    name = suite.user_with(5)
    client.credit.grant(company_id=name, amount=100)
    with pytest.raises(InsufficientCredit):
        client.credit.spend(user_id=name, amount=6)
    [entry] = client.credit.list_entries(company_id=name)
    assert (entry.user_id, entry.company_id, entry.balance) == ("", name, 100)
    with invalid("user_id"):
        client.credit.spend(user_id=f" {name}", amount=1)
    with invalid("company_id"):
        client.credit.get_balance(user_id=name, company_id=name)


@pytest.mark.parametrize(("owner", "field"), [("company_id", "funder_company_id"), ("user_id", "funder_id")])
def test_closing_races_grabs_and_the_funder_gets_the_rest(suite, client, owner, field):
    funder, star = suite.new("funder"), suite.new()
    client.credit.grant(amount=1000, **{owner: funder})
    packet = client.redpacket.send(sender_id=star, total=1000, count=50, **{field: funder}).packet
    assert (packet.sender_id, getattr(packet, field)) == (star, funder)

    def grab_or_close(user):
        return (
            grab(suite, packet, user).amount
            if user
            else client.redpacket.close_packet(packet_id=packet.id) and 0
        )

    won = sum(at_once(grab_or_close, [*crowd(suite, 10), "", "", *crowd(suite, 10)]))
    suite.wait_for_events()
    assert (client.credit.get_balance(**{owner: funder}).balance, suite.balance(star)) == (1000 - won, 0)
    assert (current(suite, packet).state, grab(suite, packet).outcome) == (
        pb.PACKET_STATE_CLOSED,
        pb.OUTCOME_CLOSED,
    )
    with pytest.raises(NotFound):
        client.redpacket.close_packet(packet_id="0" * 35)
