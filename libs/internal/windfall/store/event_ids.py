"""The ids of events that can be rebuilt from the records, which are the same each time that they are built.

A reader that has seen an event therefore knows the copy that `windfall repair` sends as a repeat.
"""

import hashlib
from operator import attrgetter

from google.protobuf.message import Message

# For each event that a service consumes, the fields that no two share. Changing them would change the ids.
_IDENTITIES = {
    "windfall.api.activity.v1.DrawFinished": attrgetter("draw_id"),
    "windfall.api.activity.v1.ItemRedeemed": attrgetter("draw_id"),
    "windfall.api.activity.v1.LotteryEntered": attrgetter("order_id"),
    "windfall.api.activity.v1.LotteryWon": attrgetter("draw_id"),
    "windfall.api.activity.v1.OrderRefunded": attrgetter("order_id", "draw_id"),
    "windfall.api.activity.v1.SkuIssued": attrgetter("order_id"),
    "windfall.api.award.v1.AwardGranted": attrgetter("draw_id"),
    "windfall.api.award.v1.CreditAwarded": attrgetter("draw_id"),
    "windfall.api.award.v1.WinChanged": attrgetter(
        "win.draw_id", "win.update_time.seconds", "win.update_time.nanos"
    ),
    "windfall.api.rebate.v1.AwardRewarded": attrgetter("draw_id"),
    "windfall.api.rebate.v1.CreditRewarded": attrgetter("reward_id"),
    "windfall.api.rebate.v1.SkuRewarded": attrgetter("reward_id"),
    "windfall.api.redpacket.v1.PacketClosed": attrgetter("packet_id"),
    "windfall.api.redpacket.v1.PacketGrabbed": attrgetter("packet_id", "position"),
    "windfall.api.redpacket.v1.PacketOpened": attrgetter("packet_id"),
}


def event_id(user_id: str, event: Message) -> str:
    """Empty for a type of event that is never rebuilt."""
    kind = event.DESCRIPTOR.full_name
    if (identity := _IDENTITIES.get(kind)) is None:
        return ""
    return hashlib.blake2b(ascii((kind, user_id, identity(event))).encode(), digest_size=16).hexdigest()
