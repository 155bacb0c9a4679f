"""The journey, written as any caller would write it."""

import secrets
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import as_file, files

from google.protobuf.duration_pb2 import Duration

from windfall.api.award.v1.award_pb2 import WinState
from windfall.api.redpacket.v1.redpacket_pb2 import OUTCOME_WON, SPLIT_EQUAL, GrabResponse
from windfall.cli import campaign
from windfall.cli.demo.transcript import Transcript
from windfall.cli.output import enum_word, money
from windfall.client import Client

CROWD = 40
MEMBER_CARDS = 100  # the campaign's stock of them


def journey(client: Client, transcript: Transcript) -> None:
    run = secrets.token_hex(2)  # new users each time, so that it can run again on one suite
    sender, player = f"sender-{run}", f"player-{run}"
    crowd = [f"guest{number:02}-{run}" for number in range(CROWD)]
    share_a_packet(client, transcript, sender, crowd)
    let_a_packet_expire(client, transcript, sender, player)
    apply_the_campaign(client, transcript)
    earn_draws(client, transcript, player)
    win_prizes(client, transcript, player)


def share_a_packet(client: Client, transcript: Transcript, sender: str, crowd: list[str]) -> None:
    transcript.start_section("A red packet")
    granted = client.credit.grant(user_id=sender, amount=2000, reason="welcome")
    transcript.say(f"{sender} is granted {granted.balance} points.")
    packet = client.redpacket.send(sender_id=sender, total=1000, count=10, greeting="恭喜发财").packet
    transcript.say(f"They send {packet.total} in {packet.count} shares: {packet.greeting}")

    def grab(user: str) -> GrabResponse:
        return client.redpacket.grab(packet_id=packet.id, user_id=user)

    with ThreadPoolExecutor(len(crowd)) as threads:
        grabs = dict(zip(crowd, threads.map(grab, crowd), strict=True))
    won = {user: each.amount for user, each in grabs.items() if each.outcome == OUTCOME_WON}
    shares = " + ".join(map(str, won.values()))
    transcript.check(
        len(won) == packet.count and sum(won.values()) == packet.total,
        f"{len(crowd)} grab at once, and {len(won)} win: {shares} = {packet.total}.",
    )
    transcript.check_eventually(
        lambda: all(_balance(client, user) == amount for user, amount in won.items()),
        "Each winner is credited.",
    )
    luckiest = client.redpacket.get_packet(packet_id=packet.id).packet.luckiest
    transcript.check(
        luckiest.amount == max(won.values()),
        f"The luckiest is {luckiest.user_id}, with {luckiest.amount} points.",
    )
    again = grab(luckiest.user_id)
    transcript.check(
        again.replayed and again.amount == luckiest.amount, "A second grab only repeats the first answer."
    )


def let_a_packet_expire(client: Client, transcript: Transcript, sender: str, player: str) -> None:
    transcript.start_section("A packet that expires")
    before = _balance(client, sender)
    packet = client.redpacket.send(
        sender_id=sender, total=500, count=5, split=SPLIT_EQUAL, ttl=Duration(seconds=3)
    ).packet
    grabbed = client.redpacket.grab(packet_id=packet.id, user_id=player).amount
    transcript.say(
        f"{sender} sends {packet.total} that last 3 seconds. Only {player} grabs, and gets {grabbed}."
    )
    transcript.check_eventually(
        lambda: (_balance(client, sender), _balance(client, player)) == (before - grabbed, grabbed),
        f"It expires, and the other {packet.total - grabbed} go back to the sender.",
    )


def apply_the_campaign(client: Client, transcript: Transcript) -> None:
    transcript.start_section("A campaign")
    with as_file(files("windfall.cli") / "spring-festival.yaml") as path:
        changes = campaign.apply(client, campaign.load(path))
    client.award.add_codes(award_id="member-card", codes=[f"DEMO-{n:03}" for n in range(MEMBER_CARDS)])
    kinds = [f"{kind} × {n}" for kind, n in Counter(change.kind for change in changes).items()]
    transcript.say(f"{path.name} is applied: {', '.join(kinds) or 'nothing had to change'}.")


def earn_draws(client: Client, transcript: Transcript, player: str) -> None:
    transcript.start_section("Earning draws")
    before = _balance(client, player)
    check_in = client.rebate.check_in(user_id=player)
    points = sum(reward.credit.amount for reward in check_in.rewards if reward.credit.unit == "points")
    transcript.check_eventually(
        lambda: (_balance(client, player), _draws_left(client, player)) == (before + points, 1),
        f"{player} checks in on {check_in.day}, and gets {points} points and a draw.",
    )
    bought = client.activity.exchange(user_id=player, sku_id="fifty-draws")
    transcript.check(
        _balance(client, player) == before + points - bought.price,
        f"They exchange {bought.price} points, and have {bought.quota.total_left} draws, "
        f"{bought.quota.day_left} of them for today.",
    )


def win_prizes(client: Client, transcript: Transcript, player: str) -> None:
    transcript.start_section("Ten draws")
    before = _balance(client, player)
    results = client.activity.draw(user_id=player, activity_id="spring", count=10).results
    transcript.check_eventually(
        lambda: len(list(client.award.list_wins(user_id=player))) == len(results),
        "Each one is recorded as a win:",
    )
    for result in results:
        state = enum_word(WinState, client.award.get_win(user_id=player, draw_id=result.draw_id).win.state)
        amount = f", {money(result.amount, result.unit)}" if result.amount else ""
        transcript.say(f"  {result.draw_number:2}. {result.title}{amount} ({state})")
    paid = sum(result.amount for result in results)
    transcript.check_eventually(
        lambda: _balance(client, player) == before + paid,
        f"The credit prizes are paid: {before} + {paid} = {before + paid} points.",
    )


def _balance(client: Client, user: str) -> int:
    return client.credit.get_balance(user_id=user).balance


def _draws_left(client: Client, user: str) -> int:
    return client.activity.get_quota(user_id=user, activity_id="spring").quota.total_left
