"""One word for how far a campaign has got, from the states of what users take part in."""

from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from windfall.api.activity.v1.lottery_pb2 import LotteryState
from windfall.api.redpacket.v1.redpacket_pb2 import PacketState
from windfall.cli.console.campaigns.holdings import Holdings, Reader
from windfall.cli.output import enum_word
from windfall.errors import NotFound
from windfall.values import system_clock

# Any other word of a service's means that it is running.
_STATES = {
    **dict.fromkeys(("not_begun", "not begun", "not started"), "scheduled"),
    **dict.fromkeys(("closed", "ended", "draw_cap", "sold out", "expired"), "ended"),
    **dict.fromkeys(("paused", "degraded"), "paused"),
    "draft": "draft",
}
_LOTTERY_STATES = {"not begun": "scheduled", "drawn": "ended", "cancelling": "ended", "cancelled": "ended"}


class Part(NamedTuple):
    kind: str
    id: str
    state: str  # running, paused, scheduled, draft or ended


def read_parts(reader: Reader, holdings: Holdings) -> Iterator[Part]:
    for activity in holdings["activity"]:
        if read := reader.get("activity", "get_activity", activity_id=activity.id):
            yield Part("activity", activity.id, _STATES.get(read.why_no_draws, "running"))
    for rain in holdings["rain"]:
        try:
            if read := reader.get("redpacket", "get_packet", packet_id=rain.id):
                yield Part("rain", rain.id, _STATES.get(enum_word(PacketState, read.packet.state), "running"))
        except NotFound:  # it is still being funded
            yield Part("rain", rain.id, "scheduled")
    yield from _listed_parts(holdings)


def campaign_state(parts: Collection[Part]) -> str:
    """A paused activity comes first, though a rebate may still be paying, because someone must resume it."""
    if any(part.state == "paused" for part in parts):
        is_partly = any((part.kind, part.state) == ("activity", "running") for part in parts)
        return "partly paused" if is_partly else "paused"
    states = {part.state for part in parts}
    return next((each for each in ("running", "scheduled", "draft", "ended") if each in states), "idle")


def is_over(holdings: Holdings) -> bool:
    """Whether nothing can take its stock or budget any more. It needs no call."""
    states = {*map(_by_schedule, holdings["activity"]), *(part.state for part in _listed_parts(holdings))}
    return states == {"ended"}


def _listed_parts(holdings: Holdings) -> Iterator[Part]:
    for each in holdings["lottery"]:
        state = _LOTTERY_STATES.get(enum_word(LotteryState, each.state), "running")
        yield Part("lottery", each.lottery.id, state)
    yield from (Part("item", each.item.id, _by_schedule(each.item)) for each in holdings["item"])
    yield from (Part("rebate", each.id, _by_schedule(each)) for each in holdings["rebate"])


def _by_schedule(definition: Any) -> str:
    names = definition.DESCRIPTOR.fields_by_name["state"].enum_type.values_by_number
    if state := _STATES.get(names[definition.state].name.rpartition("_")[2].lower()):
        return state
    now = system_clock()
    if 0 < definition.end_time.ToMicroseconds() <= now:
        return "ended"
    return "scheduled" if now < definition.begin_time.ToMicroseconds() else "running"
