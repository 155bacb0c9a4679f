"""Serving the player's page, and giving one player something to do on each of its screens."""

from pathlib import Path

from aiohttp import web

from windfall.cli import campaign
from windfall.client import Client

_HERE = Path(__file__).parent
# A wheel has a copy of examples/player beside this file.
PAGE = _HERE / "page" if (_HERE / "page").is_dir() else _HERE.parents[3] / "examples/player"
VOUCHERS = 20  # the shop's stock of them


def add_page(site: web.Application) -> None:
    site.router.add_get("/player/", _get_page)
    site.router.add_static("/player", PAGE)


def open_the_fair(client: Client) -> None:
    campaign.apply(client, campaign.load(_HERE / "lantern-fair.yaml"))
    client.award.add_codes(award_id="fair-voucher", codes=[f"COFFEE-{n:03}" for n in range(VOUCHERS)])


def welcome(client: Client, player: str) -> str:
    """Give the player points, and a prize to claim. Returns the id of a packet that they can open."""
    client.credit.grant(user_id=player, amount=500, reason="welcome")
    client.award.grant_award(user_id=player, award_id="fair-lantern", reason="welcome")
    client.credit.grant(user_id="lantern-fair", amount=8888, unit="CNY")
    return client.redpacket.send(sender_id="lantern-fair", total=8888, count=8, unit="CNY").packet.id


async def _get_page(request: web.Request) -> web.StreamResponse:
    return web.FileResponse(PAGE / "index.html")
