"""The campaigns with their states and supplies, and what is about to run out in any of them."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import chain

from windfall.cli.console.campaigns.files import Opening
from windfall.cli.console.campaigns.holdings import Holdings, Reader, read_holdings, title_of
from windfall.cli.console.campaigns.states import campaign_state, is_over, read_parts
from windfall.cli.console.campaigns.supplies import Supply, read_code_pools, read_supplies
from windfall.cli.console.endpoints import READ_SECONDS, Input, endpoint
from windfall.client import Client
from windfall.errors import NotFound, Unavailable

PAGE_SIZE = 20
CHECKED_PER_PAGE = 50
CAMPAIGNS_AT_ONCE = 4


class Page(Input):
    after: str = ""  # the last campaign of the page before


class Search(Page):
    search: str = ""


@endpoint("admin", "support", timeout_seconds=READ_SECONDS)
def list_campaigns(client: Client, page: Search) -> object:
    reader, wanted = Reader(client), page.search.casefold()
    found = {id: each for id, each in _read(reader).items() if wanted in f"{id}\n{title_of(each)}".casefold()}
    ids, after = _cut_page(found, page.after, PAGE_SIZE)
    with ThreadPoolExecutor(CAMPAIGNS_AT_ONCE) as threads:
        shown = list(threads.map(lambda id: _summary(reader, id, found[id]), ids))
    return {"campaigns": shown, "count": len(found), "next": after, "silent": sorted(reader.silent)}


@endpoint("admin", "support", timeout_seconds=READ_SECONDS)
def summarise_campaign(client: Client, asked: Opening) -> object:
    reader = Reader(client)
    if not (holdings := _read(reader, asked.campaign).get(asked.campaign)):
        raise NotFound(kind="campaign", id=asked.campaign)
    return _summary(reader, asked.campaign, holdings) | {"silent": sorted(reader.silent)}


@endpoint("admin", "support", timeout_seconds=READ_SECONDS)
def list_low_supplies(client: Client, page: Page) -> object:
    """It takes several calls for each campaign, so it looks at a page of them, which may have none."""
    reader = Reader(client)
    found = _read(reader)
    ids, after = _cut_page(found, page.after, CHECKED_PER_PAGE)
    with ThreadPoolExecutor(CAMPAIGNS_AT_ONCE) as threads:
        low = list(chain(*threads.map(lambda id: _low_supplies(reader, found[id]), ids)))
    return {"supplies": low, "next": after, "silent": sorted(reader.silent)}


def _cut_page(ids: Iterable[str], after: str, size: int) -> tuple[list[str], str]:
    later = [id for id in ids if id > after]
    return later[:size], later[size - 1] if len(later) > size else ""


def _low_supplies(reader: Reader, holdings: Holdings) -> list[Supply]:
    if is_over(holdings):
        return [each for each in read_code_pools(reader, holdings) if each.waiting]
    return [each for each in read_supplies(reader, holdings) if each.is_low]


def _read(reader: Reader, campaign: str = "") -> dict[str, Holdings]:
    if not (found := read_holdings(reader, campaign)) and reader.silent:
        raise Unavailable
    return found


def _summary(reader: Reader, id: str, holdings: Holdings) -> dict[str, object]:
    parts = list(read_parts(reader, holdings))
    return {
        "id": id,
        "title": title_of(holdings),
        "state": campaign_state(parts),
        "parts": [part._asdict() for part in parts],
        "supplies": read_supplies(reader, holdings),
    }
