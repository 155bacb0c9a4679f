"""Requests, checked and turned into the use cases' commands."""

from windfall.redpacket.domain.packet import Hand
from windfall.redpacket.domain.splits import Terms
from windfall.redpacket.messages import SPLIT_CHOICES
from windfall.rpc import Fields
from windfall.values import MAX_AMOUNT


def cut_of(given: Fields) -> Terms:
    return Terms(
        given.choice("split", SPLIT_CHOICES),
        given.amount("total"),
        given.message.count,
        given.number("min_share", 1, MAX_AMOUNT, default=1),
        given.number("max_share", 1, MAX_AMOUNT, default=MAX_AMOUNT),
    )


def hand_of(given: Fields) -> Hand:
    user_id = given.id("user_id")
    return Hand(given.id("packet_id"), user_id, given.optional_id("scope_id"))
