"""Running an HTTP site, with the headers that every page and answer of the suite carries."""

import ssl
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from functools import partial

from aiohttp import web

from windfall.settings import CannotStart, Settings

_CONTENT_SECURITY_POLICY = "default-src 'self'; base-uri 'none'; form-action 'none'"


@asynccontextmanager
async def serving(
    site: web.Application,
    address: str,
    *,
    drain_seconds: float = 0.1,
    framed: Collection[str] = (),
    tls: ssl.SSLContext | None = None,
) -> AsyncIterator[str]:
    """Yields the address that it listens on. Other sites may put only the `framed` paths in a frame."""
    site.on_response_prepare.append(partial(_add_headers, framed))
    runner = web.AppRunner(
        site,
        access_log=None,
        auto_decompress=False,  # whoever reads a body does that, within its own limit
        handler_cancellation=True,
        shutdown_timeout=drain_seconds or 0.001,  # to aiohttp, 0 means for ever
    )
    await runner.setup()
    try:
        yield await _listen(runner, address, tls)
    finally:
        await runner.cleanup()


def server_tls(settings: Settings) -> ssl.SSLContext | None:
    """The same settings decide the TLS of a service's gRPC."""
    if not settings.tls_cert:
        return None
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    try:
        context.load_cert_chain(settings.tls_cert, settings.tls_key, password="")
        if settings.tls_client_ca:
            context.load_verify_locations(settings.tls_client_ca)
            context.verify_mode = ssl.CERT_REQUIRED
    except ssl.SSLError:
        raise CannotStart(
            "can't serve HTTPS: are the WINDFALL_TLS_* files PEM, and do the certificate and its key match?"
        ) from None
    return context


async def _listen(runner: web.AppRunner, address: str, tls: ssl.SSLContext | None) -> str:
    host, _, port = address.rpartition(":")
    try:
        await web.TCPSite(runner, host.strip("[]") or "-", int(port), backlog=1024, ssl_context=tls).start()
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
