"""`windfall gateway`, and the routes that it shares with `windfall dev`."""

import logging
from collections.abc import Awaitable, Callable
from functools import partial

from aiohttp import web

from windfall.cli.console import add_console
from windfall.cli.process import run_until_signalled
from windfall.client import Tls
from windfall.gateway.connect import add_api
from windfall.gateway.origins import Origins
from windfall.settings import CannotStart, Settings
from windfall.telemetry.setup import send_logs
from windfall.web import serving


def gateway() -> None:
    """Serve the RPCs of WINDFALL_PEERS over HTTP and JSON, and the console. It holds no state and no key."""
    settings = Settings(data=None)
    if not settings.peers:
        raise CannotStart("give the services' addresses in WINDFALL_PEERS")
    send_logs(as_json=True)
    run_until_signalled(partial(_serve, settings))


def add_routes(settings: Settings, site: web.Application, target: str) -> None:
    origins = Origins(settings.cors_origins, loopback_only=bool(settings.data))
    add_api(site, target, Tls.of(settings), origins)
    add_console(site, target, Tls.of(settings), origins)


async def _serve(settings: Settings, signalled: Callable[[], Awaitable[None]]) -> None:
    add_routes(settings, site := web.Application(), settings.peers)
    async with serving(site, settings.gateway_listen, drain_seconds=settings.drain_seconds) as address:
        logging.getLogger(__name__).info("Serving the HTTP API and the console on %s", address)
        await signalled()
