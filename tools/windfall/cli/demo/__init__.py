"""`windfall demo`."""

import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from typing import Annotated

import typer

from windfall.cli import services
from windfall.cli.background import Background
from windfall.cli.connecting import connect
from windfall.cli.demo import player
from windfall.cli.demo.journey import journey
from windfall.cli.demo.traffic import play_until
from windfall.cli.demo.transcript import Transcript
from windfall.cli.maintenance import audit
from windfall.cli.options import AsJson
from windfall.cli.output import print_json
from windfall.cli.player_page import PAGE
from windfall.client import Client
from windfall.runtime.auditor import Auditor
from windfall.runtime.node import Node
from windfall.settings import Settings

AUDIT_WAIT_SECONDS = 10


def demo(
    target: Annotated[str, typer.Option(help="A running suite. Default: a throwaway embedded one.")] = "",
    keep: Annotated[
        bool, typer.Option("--keep", help="Then serve the pages, with light traffic, until Ctrl-C.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Walk the whole journey, from a red packet to a delivered prize, and check each step."""
    transcript = Transcript(quiet=as_json)
    with ExitStack() as stack:
        node = None if target else stack.enter_context(_throwaway_suite())
        client = stack.enter_context(connect(node.address if node else target, origin="demo"))
        journey(client, transcript)
        if node:
            _audit(node.settings, transcript)
        if keep:
            stopped = _on_signal()
            _show_addresses(node, client, transcript)
        if as_json:
            print_json(transcript.sections)
        if keep:
            sys.stdout.flush()
            play_until(stopped, client)


@contextmanager
def _throwaway_suite() -> Iterator[Node]:
    with TemporaryDirectory(prefix="windfall-") as data, Background() as background:
        settings, suite = services.embedded_settings(Path(data)), services.load()
        services.prepare(settings, suite)
        yield background.start(services.embedded_node(settings, suite, PAGE))


def _audit(settings: Settings, transcript: Transcript) -> None:
    transcript.start_section("The audit")
    with closing(Auditor(settings, services.load())) as auditor:
        report = auditor.audit(AUDIT_WAIT_SECONDS)
    if report.breaches:
        audit.show(report)
    transcript.check(
        report.is_proven,
        f"{len(report.checked)} checks of {sum(report.checked.values()):,} facts find no breach.",
    )


def _show_addresses(node: Node | None, client: Client, transcript: Transcript) -> None:
    transcript.start_section("Made-up players go on until Ctrl-C")
    if node:
        player.open_the_fair(client)
        # This suite asks for no token, so the address names the player.
        fragment = f"user=guest&packet={player.welcome(client, 'guest')}"
        transcript.say(f"The player:  http://{node.web_address}/player/#{fragment}")
        transcript.say(f"The console: http://{node.web_address}/console/")
        transcript.say(f"The board:   http://{node.web_address}/board?activity=spring&span=5m")
        transcript.say(f"The winners: http://{node.web_address}/winners?activity=spring")
        transcript.say(f"gRPC:        {node.address}")
    else:
        transcript.say("The board is at /board on the query service's WINDFALL_WEB_LISTEN.")


def _on_signal() -> Event:
    stopped = Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopped.set())
    return stopped
