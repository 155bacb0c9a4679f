"""The example in which users collect five cards, and trade the set for a prize."""

from pathlib import Path

import pytest

from windfall.cli.campaign import apply, load, warnings
from windfall.errors import InsufficientCredit

EXAMPLE = Path(__file__).parents[2] / "examples/campaigns/five-cards.yaml"


def test_cards_are_drawn_given_to_a_friend_and_traded_as_a_set(suite, client):
    campaign = load(EXAMPLE)
    assert list(warnings(campaign)) == []
    apply(client, campaign)
    ann, bob = suite.new("ann"), suite.new("bob")
    cards = [unit.id for unit in campaign.units]

    def hand(user):
        suite.wait_for_events()
        return {card: suite.balance(user, card) for card in cards}

    def give(card, amount, sender, friend):
        sent = client.redpacket.send(
            sender_id=sender, unit=card, total=amount, count=1, recipient_ids=[friend]
        )
        client.redpacket.grab(packet_id=sent.packet.id, user_id=friend)

    for _ in range(20):  # days; the chance that a card is still missing is below 10^-20
        client.activity.draw(user_id=ann, activity_id="five-cards", count=10)
        if all((drawn := hand(ann)).values()):
            break
        suite.clock.advance(days=1)

    rare = drawn["card-jingye"]
    give("card-jingye", rare, ann, bob)
    assert hand(bob) == dict.fromkeys(cards, 0) | {"card-jingye": rare}
    with pytest.raises(InsufficientCredit) as refusal:
        client.activity.redeem(user_id=ann, item_id="full-set")
    assert refusal.value.metadata["unit"] == "card-jingye"
    assert hand(ann) == drawn | {"card-jingye": 0}

    give("card-jingye", 1, bob, ann)
    whole = hand(ann)
    client.activity.redeem(user_id=ann, item_id="full-set")
    assert hand(ann) == {card: count - 1 for card, count in whole.items()}
    assert 168 <= suite.balance(ann, "CNY") <= 888
    suite.assert_clean_audit()
