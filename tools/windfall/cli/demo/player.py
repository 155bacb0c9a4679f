"""Giving one player something to do on each screen of the player's page."""

from pathlib import Path

from windfall.cli import campaign
from windfall.client import Client

VOUCHERS = 20  # the shop's stock of them


def open_the_fair(client: Client) -> None:
    campaign.apply(client, campaign.load(Path(__file__).with_name("lantern-fair.yaml")))
    client.award.add_codes(award_id="fair-voucher", codes=[f"COFFEE-{n:03}" for n in range(VOUCHERS)])


def welcome(client: Client, player: str) -> str:
    """Give the player points, and a prize to claim. Returns the id of a packet that they can open."""
    client.credit.grant(user_id=player, amount=500, reason="welcome")
    client.award.grant_award(user_id=player, award_id="fair-lantern", reason="welcome")
    client.credit.grant(user_id="lantern-fair", amount=8888, unit="CNY")
    return client.redpacket.send(sender_id="lantern-fair", total=8888, count=8, unit="CNY").packet.id
