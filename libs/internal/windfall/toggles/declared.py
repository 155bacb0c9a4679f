"""Every toggle, declared once."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Generic, NamedTuple, TypeVar

from windfall.errors import NotFound
from windfall.values import id_problem

T = TypeVar("T")

ACTIONS = {"send": "Send", "grab": "Grab", "draw": "Draw", "exchange": "Exchange", "check_in": "CheckIn"}

_SWITCH = {"on": True, "true": True, "off": False, "false": False}
_MILLISECONDS = {"s": 1000, "m": 60_000, "h": 3_600_000, "d": 86_400_000}
_LEVELS = ("debug", "info", "warning", "error")


@dataclass(frozen=True)
class Toggle(Generic[T]):
    key: str
    parse: Callable[[str], T]
    default: str
    description: str


class RateLimit(NamedTuple):
    calls: int
    milliseconds: int


def _parse_switch(text: str) -> bool:
    if text not in _SWITCH:
        raise ValueError("must be on or off")
    return _SWITCH[text]


def _parse_duration(text: str) -> int:
    if text == "off":
        return 0
    if parts := re.fullmatch(r"([1-9]\d{0,4})?([smhd])", text, re.ASCII):
        return int(parts[1] or 1) * _MILLISECONDS[parts[2]]
    raise ValueError("must be off, or a span such as 30s, 10m, 2h or 1d")


def _parse_limit(text: str) -> RateLimit | None:
    if parts := re.fullmatch(r"([1-9]\d{0,8}) ?/ ?((?:[1-9]\d{0,4})?[smhd])", text, re.ASCII):
        return RateLimit(int(parts[1]), _parse_duration(parts[2]))
    if text != "off":
        raise ValueError("must be off, or calls in a span, such as 5/s or 20/10m")
    return None


def _parse_level(text: str) -> str:
    if text not in _LEVELS:
        raise ValueError(f"must be one of {', '.join(_LEVELS)}")
    return text.upper()


DEGRADE = {
    action: Toggle(f"degrade.{action}", _parse_switch, "off", f"Refuse new {rpc} calls.")
    for action, rpc in ACTIONS.items()
}
DEGRADE_ACTIVITY = Toggle(
    "degrade.draw.ACTIVITY", _parse_switch, "off", "Refuse new draws in the activity of that id."
)
LIMIT = {
    action: Toggle(f"limit.{action}", _parse_limit, "off", f"One user's {rpc} calls, such as 5/s.")
    for action, rpc in ACTIONS.items()
}
BAN = Toggle(
    "limit.ban",
    _parse_duration,
    "off",
    "How long a user who passes a limit is refused that call, such as 10m.",
)
GATE_GRAB = Toggle("gate.grab", _parse_switch, "on", "Redis proposes the shares of packets.")
GATE_EXCHANGE = Toggle("gate.exchange", _parse_switch, "on", "Redis holds back a rush on a SKU's last units.")
LOG_LEVEL = Toggle("log.level", _parse_level, "info", "debug, info, warning or error.")

_ALL: list[Toggle[Any]] = [
    *DEGRADE.values(),
    DEGRADE_ACTIVITY,
    *LIMIT.values(),
    BAN,
    GATE_GRAB,
    GATE_EXCHANGE,
    LOG_LEVEL,
]
DECLARED = {toggle.key: toggle for toggle in _ALL}
ACTIVITY_PREFIX = "degrade.draw."


def find(key: str) -> Toggle[Any]:
    if key.startswith(ACTIVITY_PREFIX) and not id_problem(key.removeprefix(ACTIVITY_PREFIX)):
        return replace(DEGRADE_ACTIVITY, key=key)
    if key not in DECLARED:
        raise NotFound(kind="toggle", id=key)
    return DECLARED[key]


def normalize(text: str) -> str:
    """Ignore the case and the surrounding whitespace of a value."""
    return text.strip().lower()
