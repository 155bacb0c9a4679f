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


class Limit(NamedTuple):
    calls: int
    milliseconds: int


def _switch(text: str) -> bool:
    if text not in _SWITCH:
        raise ValueError("must be on or off")
    return _SWITCH[text]


def _span(text: str) -> int:
    if text == "off":
        return 0
    if parts := re.fullmatch(r"([1-9]\d{0,4})?([smhd])", text, re.ASCII):
        return int(parts[1] or 1) * _MILLISECONDS[parts[2]]
    raise ValueError("must be off, or a span such as 30s, 10m, 2h or 1d")


def _limit(text: str) -> Limit | None:
    if parts := re.fullmatch(r"([1-9]\d{0,8}) ?/ ?((?:[1-9]\d{0,4})?[smhd])", text, re.ASCII):
        return Limit(int(parts[1]), _span(parts[2]))
    if text != "off":
        raise ValueError("must be off, or calls in a span, such as 5/s or 20/10m")
    return None


def _level(text: str) -> str:
    if text not in _LEVELS:
        raise ValueError(f"must be one of {', '.join(_LEVELS)}")
    return text.upper()


DEGRADE = {
    a: Toggle(f"degrade.{a}", _switch, "off", f"Refuse new {rpc} calls.") for a, rpc in ACTIONS.items()
}
DEGRADE_ACTIVITY = Toggle(
    "degrade.draw.ACTIVITY", _switch, "off", "Refuse new draws in the activity of that id."
)
LIMIT = {
    a: Toggle(f"limit.{a}", _limit, "off", f"One user's {rpc} calls, such as 5/s.")
    for a, rpc in ACTIONS.items()
}
BAN = Toggle(
    "limit.ban", _span, "off", "How long a user who passes a limit is refused that call, such as 10m."
)
GATE_GRAB = Toggle("gate.grab", _switch, "on", "Redis proposes the shares of packets.")
GATE_EXCHANGE = Toggle("gate.exchange", _switch, "on", "Redis holds back a rush on a SKU's last units.")
LOG_LEVEL = Toggle("log.level", _level, "info", "debug, info, warning or error.")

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


def tidy(text: str) -> str:
    """As it is parsed, whatever case or line end a shell gave it."""
    return text.strip().lower()
