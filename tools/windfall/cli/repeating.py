"""How each command that writes can be repeated safely. Its help says so, as does a run that ends early."""

import shlex
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from inspect import get_annotations
from itertools import pairwise
from typing import Any

from windfall.cli.options import RequestId
from windfall.errors import ATTEMPT_ERRORS, InvalidArgument, Overloaded, Refusal, WindfallError

_BY_REQUEST_ID = (
    "Each run is a new request, unless it has an earlier run's --request-id. If a run ends with its outcome "
    "unknown, it prints the command that repeats it safely."
)
_BY_CONTENT = "It is safe to run again with the same arguments: what is already done is not done twice."

# These write to the databases themselves, and not through a suite's RPCs.
DIRECT_WRITERS = {"archive", "migrate", "reindex", "repair", "reshard"}
# For the commands that write and take no request id.
_NOTES = {
    **dict.fromkeys(DIRECT_WRITERS, _BY_CONTENT),
    **dict.fromkeys(
        ["apply", "cancel", "close", "codes", "end", "pause", "refund", "resume", "dcc set", "dcc unset"],
        _BY_CONTENT,
    ),
    **dict.fromkeys(["dead-letters replay", "dead-letters discard"], _BY_CONTENT),
    **{f"lottery {verb}": _BY_CONTENT for verb in ("import", "close", "draw", "replace", "cancel")},
    "reveal": "It is safe to run again with the same --version. Without it, each run retires a version.",
    "demo": "It is safe to run again, because each run makes up new users.",
}


def help_note(name: str, command: Callable[..., object]) -> str | None:
    """What a command's help says about running it again. One that only reads needs no note."""
    return _NOTES.get(name) or (_BY_REQUEST_ID if RequestId in get_annotations(command).values() else None)


@dataclass
class Writes:
    """What a run may have written, and the options that a repeat needs so as to be the same request."""

    may_have_written: bool = False
    request_id: str = ""
    _options: dict[str, str] = field(default_factory=dict)

    def pin(self, option: str, value: object) -> None:
        """Keep a value that the command chose by itself, and would choose differently the next time."""
        self._options[option] = str(value)

    @contextmanager
    def sending(self, request: Any) -> Iterator[None]:
        before, self.may_have_written = self.may_have_written, True
        if request_id := getattr(request, "request_id", ""):
            self.request_id = request_id
            self.pin("--request-id", request_id)
        try:
            yield
        except (Refusal, Overloaded):
            self.may_have_written = before
            raise

    def is_in_doubt(self, arguments: Sequence[str], error: WindfallError | None) -> bool:
        """Whether a run that ended early, by this error or else by a signal, should be repeated."""
        if arguments[0] in DIRECT_WRITERS:
            return not isinstance(error, Refusal)
        if arguments[0] == "demo":  # a repeat would not finish it
            return False
        # The operator's own id may be an earlier run's, of which such an error says nothing.
        was_turned_away = isinstance(error, ATTEMPT_ERRORS) and not isinstance(error, InvalidArgument)
        return self.may_have_written or (was_turned_away and _has(arguments, "--request-id", self.request_id))

    def repeat_command(self, arguments: Sequence[str]) -> str:
        missing = [pair for pair in self._options.items() if not _has(arguments, *pair)]
        end = arguments.index("--") if "--" in arguments else len(arguments)
        added = [word for pair in missing for word in pair]
        return shlex.join(["windfall", *arguments[:end], *added, *arguments[end:]])


def _has(arguments: Sequence[str], option: str, value: str) -> bool:
    return bool(value) and (f"{option}={value}" in arguments or (option, value) in pairwise(arguments))


writes = Writes()  # a process runs one command
