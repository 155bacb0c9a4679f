"""Runs the `windfall` command in a process of its own."""

import os
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from localstack.deployment import WINDFALL

ROOT = Path(__file__).parents[2]


def windfall(
    *arguments: object,
    env: Mapping[str, str] | None = None,
    exits: int = 0,
    program: Path | str = WINDFALL,
    cwd: Path | str | None = None,
) -> str:
    """Run the command as a user would, and check its exit code. Returns stdout, and stderr too on failure."""
    done = subprocess.run(
        [program, *map(str, arguments)],
        env={**os.environ, **(env or {})},
        cwd=cwd,
        capture_output=True,
        text=True,
    )
    assert done.returncode == exits, done.stdout + done.stderr
    return done.stdout if exits == 0 else done.stdout + done.stderr


class DevProcess(subprocess.Popen[str]):
    address: str

    @cached_property
    def web_address(self) -> str:
        assert self.stdout
        return self.stdout.readline().split("/")[2]  # its second line has the board's URL


@contextmanager
def dev(data: Path | str, program: Path = WINDFALL, options: Sequence[str] = ()) -> Iterator[DevProcess]:
    """Run `windfall dev` on a free port until the block ends."""
    with DevProcess(
        [program, "dev", "--data", data, "--port", "0", *options], stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            assert process.stdout
            process.address = process.stdout.readline().split()[-1]
            yield process
        finally:
            process.terminate()
