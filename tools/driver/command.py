import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

from localstack.deployment import WINDFALL

ROOT = Path(__file__).parents[2]


def windfall(*arguments, env=None, exits=0, program=WINDFALL, cwd=None):
    """Run the command as a user would, and return all that it printed."""
    done = subprocess.run(
        [program, *map(str, arguments)], env=os.environ | (env or {}), cwd=cwd, capture_output=True, text=True
    )
    assert done.returncode == exits, done.stdout + done.stderr
    return done.stdout if exits == 0 else done.stdout + done.stderr


@contextmanager
def dev(data):
    """`windfall dev` on a free port. Gives the process, with its `address`."""
    command = [WINDFALL, "dev", "--data", data, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            process.address = process.stdout.readline().split()[-1]
            yield process
        finally:
            process.terminate()
