"""`windfall demo`."""

from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from windfall.cli import audit, services
from windfall.cli.background import Background
from windfall.cli.connecting import connect
from windfall.cli.demo.journey import journey
from windfall.cli.demo.story import Story
from windfall.cli.options import AsJson, print_json
from windfall.runtime.books import Books
from windfall.runtime.node import Node

AUDIT_WAIT_SECONDS = 10


def demo(
    target: Annotated[str, typer.Option(help="A running suite. Default: a throwaway embedded one.")] = "",
    as_json: AsJson = False,
) -> None:
    """Walk the whole journey, from a red packet to a delivered prize, and check each step."""
    story = Story(quiet=as_json)
    if target:
        _walk(target, story)
    else:
        _walk_embedded(story)
    if as_json:
        print_json(story.chapters)


def _walk(target: str, story: Story) -> None:
    with connect(target, origin="demo") as client:
        journey(client, story)


def _walk_embedded(story: Story) -> None:
    with TemporaryDirectory(prefix="windfall-") as data, Background() as background:
        settings, suite = services.embedded_settings(Path(data)), services.load()
        services.prepare(settings, suite)
        _walk(background.start(Node(settings, suite)).address, story)

        story.chapter("The audit")
        with closing(Books(settings, suite)) as books:
            report = books.audit(AUDIT_WAIT_SECONDS)
        if report.breaches:
            audit.show(report)
        story.confirm(
            report.is_proven,
            f"{len(report.checked)} checks of {sum(report.checked.values()):,} facts find no breach.",
        )
