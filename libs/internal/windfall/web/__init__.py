"""Running an HTTP site, with the headers that every page and answer of the suite carries."""

from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from functools import partial

from aiohttp import web

from windfall.settings import CannotStart

_CONTENT_SECURITY_POLICY = "default-src 'self'; base-uri 'none'; form-action 'none'"


@asynccontextmanager
async def serving(
    site: web.Application, address: str, *, drain_seconds: float = 0.1, framed: Collection[str] = ()
) -> AsyncIterator[str]:
    """Yields the address that it listens on. Other sites may put only the `framed` paths in a frame."""
    site.on_response_prepare.append(partial(_add_headers, framed))
    runner = web.AppRunner(site, access_log=None, handler_cancellation=True, shutdown_timeout=drain_seconds)
    await runner.setup()
    try:
        yield await _listen(runner, address)
    finally:
        await runner.cleanup()


async def _listen(runner: web.AppRunner, address: str) -> str:
    host, _, port = address.rpartition(":")
    try:
        await web.TCPSite(runner, host.strip("[]") or "-", int(port), backlog=1024).start()
    except (OSError, ValueError, OverflowError):
        raise CannotStart(
            f"can't serve pages on {address}: is it a free HOST:PORT of this machine?"
        ) from None
    return f"{host}:{runner.addresses[0][1]}"


async def _add_headers(framed: Collection[str], request: web.Request, response: web.StreamResponse) -> None:
    framing = "" if request.path in framed else "; frame-ancestors 'none'"
    response.headers.setdefault("content-security-policy", _CONTENT_SECURITY_POLICY + framing)
    response.headers["x-content-type-options"] = "nosniff"
    response.headers["cache-control"] = "no-cache" if isinstance(response, web.FileResponse) else "no-store"
