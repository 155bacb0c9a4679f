"""Runs `windfall` in a process that is forked from one which has imported it all, as imports take seconds.

The tests in `processes` and `extra` that start the installed command show that it can import what it needs.
"""

import multiprocessing
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from windfall import registry
from windfall.cli.main import COMMANDS, main

_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload(
    [
        *(f"windfall.cli.{module}" for group in COMMANDS.values() for module in group.values()),
        *(f"windfall.{name}.service" for name in registry.NAMES),
    ]
)


def start(*arguments, env=None, stdout=os.devnull, stderr=None, before=None):
    """Start the command, writing to these files. `before` runs first in the new process."""
    arguments, env = list(map(str, arguments)), os.environ | (env or {})
    process = _context.Process(target=_run, args=(arguments, env, stdout, stderr, before), daemon=True)
    process.start()
    return process


def windfall(*arguments, env=None, exits=0):
    """Run the command, and check its exit code. Returns stdout, and stderr too on failure."""
    with TemporaryDirectory() as folder:
        files = Path(folder, "stdout"), Path(folder, "stderr")
        process = start(*arguments, env=env, stdout=files[0], stderr=files[1])
        process.join()
        stdout, stderr = (file.read_text(encoding="utf-8") for file in files)
    assert process.exitcode == exits, stdout + stderr
    return stdout if exits == 0 else stdout + stderr


def _run(arguments, env, stdout, stderr, before):
    os.environ.clear()
    os.environ.update(env)
    for stream, path in ((sys.stdout, stdout), (sys.stderr, stderr)):
        if path:
            os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), stream.fileno())
    sys.argv = ["windfall", *arguments]
    if before:
        before()
    main()
