import os
import re
import subprocess
from contextlib import contextmanager
from pathlib import Path

from localstack import tool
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


def examples(page):
    """The language and text of each of a page's blocks that follow a `<!-- tested -->` line."""
    blocks = re.findall(r"<!-- tested -->\n```(\w+)\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    assert blocks
    return blocks


def run_examples(page, address, cwd):
    """Run a page's examples in one shell. Gives their output."""
    path = os.pathsep.join([str(WINDFALL.parent), str(tool("grpcurl").parent), os.environ["PATH"]])
    steps = [f"python - <<'END'\n{text}END\n" if kind == "python" else text for kind, text in examples(page)]
    script = "".join(steps).replace("127.0.0.1:50051", address)
    return windfall("-euo", "pipefail", "-c", script, program="bash", env={"PATH": path}, cwd=cwd)
