"""Running a command to its end, and saying what went wrong."""

import os
import shlex
import subprocess
from collections.abc import Mapping
from pathlib import Path

TAIL_LINES = 30
TIMEOUT_SECONDS = 1200  # the longest command is Maven's first download


class StackError(Exception):
    """Something could not be installed or started. The message is written for the person at the terminal."""


def run(*command: str | Path, cwd: Path | None = None, env: Mapping[str, str] | None = None) -> None:
    line = shlex.join(map(str, command))
    try:
        subprocess.run(
            command,
            cwd=cwd,
            env={**inherited_env(), **(env or {})},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=TIMEOUT_SECONDS,
            check=True,
        )
    except subprocess.CalledProcessError as error:
        raise StackError(f"{line} failed:\n{tail(error.output)}") from None
    except (OSError, subprocess.TimeoutExpired) as error:
        raise StackError(f"{line} failed: {error}") from None


def inherited_env() -> dict[str, str]:
    """This environment without Windfall's settings, which may point at some other stack."""
    return {name: value for name, value in os.environ.items() if not name.startswith("WINDFALL_")}


def exports(env: Mapping[str, str]) -> str:
    return "".join(f"export {name}={shlex.quote(value)}\n" for name, value in env.items())


def tail(output: bytes) -> str:
    return "\n".join(f"    {line}" for line in output.decode(errors="replace").splitlines()[-TAIL_LINES:])
