"""`windfall gateway`, and the routes that it shares with `windfall dev`."""

import logging
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from functools import partial

from aiohttp import web

from windfall.cli.console import add_console
from windfall.cli.process import run_until_signalled
from windfall.client import Tls
from windfall.gateway.connect import add_api
from windfall.gateway.origins import Origins
from windfall.runtime.monitoring import serving_metrics
from windfall.settings import CannotStart, Settings
from windfall.telemetry.setup import send_logs
from windfall.web import server_tls, serving

log = logging.getLogger(__name__)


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
    tls = server_tls(settings)
    add_routes(settings, site := _site_with_health(), settings.peers)
    site.router.add_get("/", _redirect_to_console)
    async with AsyncExitStack() as running:
        if settings.metrics_listen:
            running.enter_context(serving_metrics(settings.metrics_listen))
        address = await running.enter_async_context(
            serving(site, settings.gateway_listen, drain_seconds=settings.drain_seconds, tls=tls)
        )
        if settings.probe_listen:
            await running.enter_async_context(serving(_site_with_health(), settings.probe_listen))
        log.info("Serving the HTTP API and the console on %s", address)
        await signalled()


def _site_with_health() -> web.Application:
    """It doesn't ask the services, or the outage of one would take every gateway from the others' callers."""

    async def get_health(request: web.Request) -> web.StreamResponse:
        return web.Response(text="SERVING\n")

    site = web.Application()
    site.router.add_get("/healthz", get_health)
    return site


async def _redirect_to_console(request: web.Request) -> web.StreamResponse:
    raise web.HTTPFound("console/")
