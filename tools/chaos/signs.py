"""Signs that the suite serves, and that it is using a dependency again."""

import itertools

from redis import Redis

from windfall.client import Client
from windfall.toggles.declared import ACTIVITY_PREFIX

_numbers = itertools.count()


def serves(client):
    """A new user can be paid, send, grab, check in and draw."""
    user, packet = _send(client)
    client.rebate.check_in(user_id=user, behavior="probe")
    return bool(
        client.redpacket.grab(packet_id=packet.id, user_id=user).amount
        and client.activity.draw(user_id=user, activity_id="probe").results
    )


def pays(client, deployment):
    """Each of these does something, and gives a test of whether it has had its effect."""
    user, packet = _send(client)
    client.redpacket.grab(packet_id=packet.id, user_id=user)
    return lambda: client.credit.get_balance(user_id=user).balance == 1


def fills_a_gate(client, deployment):
    def is_filled():
        with Redis.from_url(deployment.env["WINDFALL_REDIS_URL"]) as redis:
            return redis.keys(f"*{_send(client)[1].id}*")

    return is_filled


def spreads_a_toggle(client, deployment):
    key, value = f"{ACTIVITY_PREFIX}never-{next(_numbers)}", "on"
    client.admin.set_toggle(key=key, value=value)

    def has_it(address):
        with Client(address) as replica:
            return key in {each.key for each in replica.admin.list_toggles()}

    return lambda: all(map(has_it, deployment.target.split(",")))


USES = {"mysql": pays, "kafka": pays, "redis": fills_a_gate, "zookeeper": spreads_a_toggle}


def _send(client):
    user = f"probe-{next(_numbers)}"
    client.credit.grant(user_id=user, amount=1)
    return user, client.redpacket.send(sender_id=user, total=1, count=1).packet
