"""A few made-up players, so that the board has something to show."""

from contextlib import suppress
from random import Random
from threading import Event

from windfall.client import Client
from windfall.errors import Refusal

PLAYS_PER_SECOND = 3


def play_until(stopped: Event, client: Client) -> None:
    random = Random()
    players = [f"1{random.randrange(3 * 10**9, 9 * 10**9)}" for _ in range(5000)]
    while not stopped.wait(random.expovariate(PLAYS_PER_SECOND)):
        player, *crowd = random.sample(players, random.randint(4, 13))
        with suppress(Refusal):  # someone may be trying the toggles, or a pause
            if random.random() < 0.8:
                _draw(client, player, random.choice((1, 1, 2, 3, 5)))
            else:
                _send_packet(client, player, crowd)


def _draw(client: Client, player: str, count: int) -> None:
    client.credit.grant(user_id=player, amount=5)
    client.activity.exchange(user_id=player, sku_id="one-draw")
    for _ in range(count - 1):
        client.activity.grant_draws(user_id=player, sku_id="daily-draw")
    client.activity.draw(user_id=player, activity_id="spring", count=count)


def _send_packet(client: Client, sender: str, crowd: list[str]) -> None:
    client.credit.grant(user_id=sender, amount=888)
    packet = client.redpacket.send(sender_id=sender, total=888, count=len(crowd)).packet
    for guest in crowd:
        client.redpacket.grab(packet_id=packet.id, user_id=guest)
