"""Clearing the defaults that the services fill in, since nobody would write them."""

from collections.abc import Callable
from typing import Any

from google.protobuf.duration_pb2 import Duration

from windfall.api.activity.v1.activity_pb2 import ACTIVITY_STATE_OPEN, ITEM_STATE_OPEN
from windfall.api.rebate.v1.rebate_pb2 import PERIOD_MONTH, REBATE_STATE_OPEN
from windfall.api.redpacket.v1.redpacket_pb2 import SPLIT_FAIR
from windfall.cli.campaign.exporting.definitions import walk
from windfall.values import DAY, DEFAULT_UNIT, SECOND

# By message. A default that is missing here is only written out. An activity's or an item's zone is kept on
# purpose, because another suite may have another default.
_DEFAULTS: dict[str, Callable[[Any], dict[str, object]]] = {
    "Budget": lambda _: {"unit": DEFAULT_UNIT},
    "Award": lambda _: {"cost_unit": DEFAULT_UNIT},
    "CreditTerms": lambda terms: {"unit": DEFAULT_UNIT, "max": terms.min},
    "PhysicalTerms": lambda _: {"claim_within": Duration(seconds=30 * DAY // SECOND)},
    "Strategy": lambda strategy: {"blacklist_award_id": strategy.fallback_award_id},
    "Prize": lambda prize: {"id": prize.award_id},
    "Release": lambda release: {} if release.daily else {"timezone": release.timezone},
    "Pity": lambda pity: {"id": pity.award_ids[0]},
    "Activity": lambda _: {"state": ACTIVITY_STATE_OPEN},
    "Sku": lambda sku: {"unit": DEFAULT_UNIT, "per_day": sku.draws, "per_month": sku.draws},
    "Item": lambda _: {"state": ITEM_STATE_OPEN},
    "Price": lambda _: {"unit": DEFAULT_UNIT},
    "Lottery": lambda _: {"max_tickets": 1},
    "Tier": lambda tier: {"id": tier.award_id, "winners": 1},
    "Rebate": lambda _: {"state": REBATE_STATE_OPEN},
    "RewardTerms": lambda reward: {"max": 10} if reward.HasField("sku") else {},
    "MakeUpTerms": lambda _: {"unit": DEFAULT_UNIT, "period": PERIOD_MONTH, "within_days": 7},
    "CreditReward": lambda _: {"unit": DEFAULT_UNIT},
    "Rain": lambda rain: {
        "unit": DEFAULT_UNIT,
        "split": SPLIT_FAIR,
        "min_share": 1,
        "sender_id": rain.funder_company_id,
    },
}


def clear_defaults(definition: Any) -> None:
    for message in list(walk(definition)):
        if defaults := _DEFAULTS.get(message.DESCRIPTOR.name):
            for name, default in defaults(message).items():
                if getattr(message, name) == default:
                    message.ClearField(name)
