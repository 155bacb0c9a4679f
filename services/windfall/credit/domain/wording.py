"""The words for each kind of entry, in a user's history.

For a new source of credit, add a row to `_OURS`, and have the service's `describe_sources` give its title.
"""

from typing import Literal, NamedTuple

from windfall.credit.domain.ledger import Entry, Operation
from windfall.values import is_ours, origin_of

Language = Literal["en", "zh"]


class Wording(NamedTuple):
    kind: str  # apps choose their icons by it, so it can't be renamed
    en: str
    zh: str

    def text(self, language: Language, title: str) -> str:
        words, colon = (self.zh, "\N{FULLWIDTH COLON}") if language == "zh" else (self.en, ": ")
        return f"{words}{colon}{title}" if title else words


# By operation, kind of source, and the variant that the source's service tells. A variant with no row of its
# own has the row with none.
_OURS: dict[tuple[Operation, str, str], Wording] = {
    ("grant", "prize", ""): Wording("prize", "Prize", "抽奖奖品"),
    ("grant", "prize", "compensation"): Wording("compensation", "In place of a prize", "奖品补偿"),
    ("grant", "prize", "granted"): Wording("gift", "Gift", "赠送奖品"),
    ("grant", "prize", "bought"): Wording("bought_credit", "From the shop", "商城兑换所得"),
    ("reclaim", "void", ""): Wording("void", "Prize withdrawn", "奖品撤销"),
    ("grant", "rebate", ""): Wording("rebate", "Reward", "活动奖励"),
    ("grant", "rebate", "check_in"): Wording("check_in", "Check-in", "签到奖励"),
    ("grant", "prize", "rewarded"): Wording("rebate", "Reward", "活动奖励"),
    ("spend", "make_up", ""): Wording("make_up", "Make-up check-in", "补签"),
    ("reclaim", "reversal", ""): Wording("reversal", "Reward taken back", "奖励扣回"),
    ("spend", "packet", ""): Wording("packet_sent", "Red packet sent", "发出红包"),
    ("grant", "grab", ""): Wording("packet_received", "Red packet received", "领取红包"),
    ("grant", "packet_return", ""): Wording("packet_returned", "Red packet returned", "红包退回"),
    ("spend", "packet", "rain"): Wording("rain_sent", "Red packet rain sent", "发起红包雨"),
    ("grant", "grab", "rain"): Wording("rain_received", "Red packet rain", "红包雨"),
    ("grant", "packet_return", "rain"): Wording("rain_returned", "Red packet rain returned", "红包雨退回"),
    ("spend", "exchange", ""): Wording("exchange", "Draws bought", "兑换抽奖次数"),
    ("refund", "exchange", ""): Wording("exchange_refund", "Draws refunded", "抽奖次数退款"),
    ("spend", "redeem", ""): Wording("redemption", "Shop purchase", "商城兑换"),
    ("refund", "redeem", ""): Wording("redemption_refund", "Shop refund", "商城退款"),
    ("grant", "prize", "lottery"): Wording("lottery_prize", "Lottery prize", "开奖奖品"),
    ("spend", "enter", ""): Wording("tickets", "Lottery tickets", "购买奖券"),
    ("refund", "enter", ""): Wording("tickets_refund", "Lottery tickets refunded", "奖券退款"),
}
# For a caller's entries, whatever source they name, and for a source of ours that has no row.
_BY_OPERATION: dict[Operation, Wording] = {
    "grant": Wording("grant", "Received", "收入"),
    "spend": Wording("spend", "Spent", "支出"),
    "refund": Wording("refund", "Refund", "退款"),
    "reclaim": Wording("clawback", "Taken back", "扣回"),
    "expire": Wording("expiry", "Expired", "已过期"),
}
_SHORTFALL = Wording("shortfall", "Owed from earlier", "补扣")

WORDINGS = {*_OURS.values(), _SHORTFALL, *_BY_OPERATION.values()}  # which docs/screens.md lists

# A shortfall is paid in credit's own name, for the source that another service gave.
_SHORTFALL_OWNERS = {"reversal": "rebate", "void": "award"}


def wording_of(entry: Entry, variant: str) -> Wording:
    if _pays_shortfall(entry):
        return _SHORTFALL
    key, general = (entry.operation, entry.source_kind), _BY_OPERATION[entry.operation]
    return _OURS.get((*key, variant), _OURS.get((*key, ""), general)) if is_ours(entry.origin) else general


def owner_of_source(entry: Entry) -> str | None:
    """The service that can name what the entry was for."""
    if _pays_shortfall(entry):
        return _SHORTFALL_OWNERS.get(entry.source_kind)
    if entry.operation == "expire" or not is_ours(entry.origin):
        return None
    return entry.origin.removeprefix(origin_of(""))


def note_of(entry: Entry) -> str:
    """What a caller wrote for the user. The reason for a clawback was written for the operators' log."""
    return "" if entry.operation == "reclaim" or is_ours(entry.origin) else entry.reason


def _pays_shortfall(entry: Entry) -> bool:
    return entry.operation == "reclaim" and entry.origin == origin_of("credit")
