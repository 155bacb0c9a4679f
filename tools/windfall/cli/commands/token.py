"""`windfall token`."""

from typing import Annotated

import typer

from windfall.cli import parsing
from windfall.cli.options import Segments
from windfall.errors import InvalidArgument
from windfall.settings import Settings
from windfall.tokens import ROLES, Keys


def token(
    subject: Annotated[str, typer.Option(help="The user, system or person that it stands for.")],
    role: Annotated[list[str], typer.Option(help=f"One of {', '.join(ROLES)}. Repeat it for several.")],
    ttl: Annotated[str, typer.Option(help="How long it lasts, such as 15min or 30 days.")] = "1h",
    segments: Segments = None,
) -> None:
    """Print a token, signed with the key that the settings name."""
    if segments and "user" not in role:
        raise InvalidArgument(
            field="--segment", problem="is for the user role; others name them in each call"
        )
    try:
        seconds = parsing.parse_duration(ttl).total_seconds()
    except ValueError as error:
        raise InvalidArgument(field="--ttl", problem=str(error)) from None
    print(Keys(Settings()).sign(subject, set(role), seconds, set(segments or ())))
