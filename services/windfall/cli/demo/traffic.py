"""A few made-up players, so that the board has something to show."""

import itertools
import secrets
from contextlib import suppress
from random import Random
from threading import Event

from windfall.client import Client
from windfall.errors import Refusal

PLAYS_A_SECOND = 3


def play_until(stopped: Event, client: Client) -> None:
    random, run = Random(), secrets.token_hex(2)
    players = (f"{random.randrange(130, 190)}{run}{number:04}" for number in itertools.count())
    while not stopped.wait(random.expovariate(PLAYS_A_SECOND)):
        with suppress(Refusal):  # someone may be trying the toggles, or a pause
            if random.random() < 0.8:
                _draw(client, next(players), random.choice((1, 1, 2, 5, 10)))
            else:
                _share(client, next(players), list(itertools.islice(players, random.randint(3, 12))))


def _draw(client: Client, player: str, count: int) -> None:
    client.activity.grant_draws(user_id=player, sku_id="fifty-draws")
    client.activity.draw(user_id=player, activity_id="spring", count=count)


def _share(client: Client, sender: str, crowd: list[str]) -> None:
    client.credit.grant(user_id=sender, amount=888)
    packet = client.redpacket.send(sender_id=sender, total=888, count=len(crowd)).packet
    for guest in crowd:
        client.redpacket.grab(packet_id=packet.id, user_id=guest)
