"""The operators' console: the pages in `static`, and the few endpoints that they need beside the HTTP API.

A page calls RPCs itself wherever one will do. An endpoint is for what the command line builds from many RPCs,
such as applying a file. It runs that same code, with the token of whoever asks.
"""

from pathlib import Path

from aiohttp import web

from windfall.cli.console import campaigns, session, staff
from windfall.cli.console.endpoints import add_endpoints
from windfall.client import Tls
from windfall.gateway.origins import Origins

STATIC = Path(__file__).with_name("static")


def add_console(site: web.Application, target: str, tls: Tls | None, origins: Origins) -> None:
    add_endpoints(site, target, tls, origins, [*session.ENDPOINTS, *campaigns.ENDPOINTS, *staff.ENDPOINTS])
    site.router.add_static("/console/assets", STATIC)
    site.router.add_get("/console", _redirect_to_first_view)
    site.router.add_get("/console/{view:[a-z-]*}", _get_page)


async def _redirect_to_first_view(request: web.Request) -> web.StreamResponse:
    raise web.HTTPFound(f"console/?{request.query_string}".removesuffix("?"))


async def _get_page(request: web.Request) -> web.StreamResponse:
    return web.FileResponse(STATIC / "index.html")
