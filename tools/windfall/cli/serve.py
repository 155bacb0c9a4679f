"""`windfall dev`, `serve` and `migrate`."""

import logging
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Annotated

import typer

from windfall.cli import services
from windfall.cli.options import AsJson
from windfall.cli.output import out, print_json
from windfall.cli.process import run_until_signalled
from windfall.runtime import Service
from windfall.runtime.node import Node
from windfall.settings import CannotStart, Settings
from windfall.telemetry.setup import send_logs, send_spans
from windfall.tokens import Keys
from windfall.values.zones import zone_warning

PORT, WEB_PORT = 50051, 50080


def dev(
    data: Annotated[Path, typer.Option(help="The folder for its SQLite files.")] = Path("windfall-data"),
    port: Annotated[int, typer.Option(min=0, max=65535, help="On 127.0.0.1. 0 picks a free one.")] = PORT,
    web_port: Annotated[
        int | None,
        typer.Option(
            min=0,
            max=65535,
            help=f"For the pages and the HTTP API. Default: {WEB_PORT}, or with --port a free one.",
        ),
    ] = None,
    player: Annotated[
        Path | None, typer.Option(help="A folder that `windfall player-page` wrote, to serve at /player/.")
    ] = None,
) -> None:
    """Run every service in one process, on SQLite. It needs no other server, and is durable."""
    if player and not (player / "index.html").is_file():
        raise CannotStart(f"{player} has no index.html: `windfall player-page` writes a page")
    if web_port is None:
        web_port = WEB_PORT if port == PORT else 0
    settings, suite = services.embedded_settings(data, port, web_port), services.load()
    with services.locked(data):
        services.prepare(settings, suite)
        _run(settings, suite, player)


def serve(
    names: Annotated[list[str], typer.Argument(help=f"Any of: {', '.join(services.NAMES)}.")],
    insecure: Annotated[
        bool, typer.Option("--insecure", help="With no keys, let anyone do anything.")
    ] = False,
) -> None:
    """Run services on MySQL, Redis, Kafka and ZooKeeper, as the WINDFALL_* variables say."""
    settings, suite = Settings(data=None), services.load(names)
    services.require_peers(settings, suite)
    if not (insecure or Keys(settings)):
        raise CannotStart("set WINDFALL_JWT_SECRETS or WINDFALL_JWT_PRIVATE_KEY, or pass --insecure")
    _run(settings, suite)


def migrate(as_json: AsJson = False) -> None:
    """Create or upgrade every MySQL schema, and create the Kafka topics. Safe to run again."""
    changed = services.prepare(Settings(data=None), services.load())
    if as_json:
        print_json({"migrated": changed})
    else:
        out.print(f"Migrated {', '.join(changed)}." if changed else "Everything is up to date.")


def _run(settings: Settings, suite: list[Service], player: Path | None = None) -> None:
    async def run_node(signalled: Callable[[], Awaitable[None]]) -> None:
        async with (
            services.embedded_node(settings, suite, player)
            if settings.data
            else Node(settings, suite) as node
        ):
            announce = out.print if settings.data else logging.getLogger(__name__).info
            announce(f"Serving {', '.join(node.apps)} on {node.address}")
            if node.web_address:
                announce(f"The board is at http://{node.web_address}/board")
            if settings.data:
                announce(f"The console is at http://{node.web_address}/console")
            if player:
                announce(f"The player's page is at http://{node.web_address}/player/#user=ann")
            await signalled()

    send_logs(as_json=not settings.data)
    if warning := zone_warning(settings.timezone.key):
        logging.getLogger(__name__).warning("WINDFALL_TIMEZONE: %s", warning)
    if settings.jwks_url and not settings.jwt_issuer:
        logging.getLogger(__name__).warning(
            "set WINDFALL_JWT_ISSUER: some issuers sign for all their tenants"
        )
    send_spans([] if settings.data else [service.name for service in suite])
    run_until_signalled(run_node)
