"""The options and output that commands share."""

import json
from typing import Annotated

import typer
from rich.console import Console

Target = Annotated[
    str,
    typer.Option("--target", envvar="WINDFALL_TARGET", help="HOST:PORT, or credit=HOST:PORT,award=…"),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]

# Without markup, users' text stays text. Style with rich.text.Text or `style=`.
out = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
err = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)


def print_json(result: object) -> None:
    print(json.dumps(result, ensure_ascii=False, indent=2))
