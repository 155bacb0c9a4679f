"""The definitions of one campaign or of all, from one listing of each kind."""

from collections import defaultdict
from typing import Any, TypeAlias

from google.protobuf.message import Message

from windfall.client import Client
from windfall.errors import Transient
from windfall.values import MAX_BATCH

Holdings: TypeAlias = defaultdict[str, list[Any]]
"""One campaign's, by kind. An item or a lottery is there as its listing, which says how far it has got."""

USED_BY_USERS = ("activity", "lottery", "rain", "rebate", "item")
_LISTS = {
    "activity": ("activity", "list_activities"),
    "lottery": ("activity", "list_lotteries"),
    "rain": ("redpacket", "list_rains"),
    "rebate": ("rebate", "list_rebates"),
    "item": ("activity", "list_items"),
    "strategy": ("strategy", "list_strategies"),
    "stock": ("strategy", "list_stocks"),
    "award": ("award", "list_awards"),
    "budget": ("credit", "list_budgets"),
    "unit": ("credit", "list_units"),
}


class Reader:
    """It goes on without a service that is down, since an outage is when a campaign must be paused."""

    def __init__(self, client: Client) -> None:
        self.client = client
        self.silent: set[str] = set()

    def get(self, service: str, method: str, **request: object) -> Any:
        """None if the service is silent. It is not asked again, because each failure takes time."""
        if service in self.silent:
            return None
        try:
            answer = getattr(getattr(self.client, service), method)(**request)
            return answer if isinstance(answer, Message) else list(answer)  # a listing is read page by page
        except Transient:
            self.silent.add(service)
            return None

    def get_all(self, service: str, method: str, **request: object) -> list[Any]:
        return self.get(service, method, page_size=MAX_BATCH, **request) or []


def read_holdings(reader: Reader, campaign: str = "") -> dict[str, Holdings]:
    """By campaign, in order of id."""
    found: dict[str, Holdings] = defaultdict(lambda: defaultdict(list))
    for kind, (service, method) in _LISTS.items():
        for each in reader.get_all(service, method, campaign=campaign):
            found[definition_in(kind, each).campaign][kind].append(each)
    return {id: found[id] for id in sorted(found) if id}


def definition_in(kind: str, listed: Any) -> Any:
    return getattr(listed, kind) if kind in ("item", "lottery") else listed


def title_of(holdings: Holdings) -> str:
    """A campaign has no title, so it takes that of the first thing that users see."""
    shown = (definition_in(kind, each) for kind in USED_BY_USERS for each in holdings[kind])
    return next((each.title for each in shown if each.title), "")
