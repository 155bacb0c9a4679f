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


def run_examples(page, address, cwd):
    """Run, in one shell, the blocks of a page that follow a `<!-- tested -->` line. Gives their output."""
    script = script_in((ROOT / page).read_text()).replace("127.0.0.1:50051", address)
    return shell(script, cwd, tools=["grpcurl"])


def script_in(markdown):
    blocks = re.findall(r"<!-- tested -->\n```(sh|python)\n(.*?)```", markdown, re.DOTALL)
    assert blocks
    return "".join(f"python - <<'END'\n{text}END\n" if kind == "python" else text for kind, text in blocks)


def shell(script, cwd, tools=(), env=None, exits=0):
    """Run a script with `windfall` and these tools on its PATH."""
    folders = [WINDFALL.parent, *(tool(name).parent for name in tools), os.environ["PATH"]]
    env = {"PATH": os.pathsep.join(map(str, folders)), **(env or {})}
    return windfall("-euo", "pipefail", "-c", script, program="bash", env=env, cwd=cwd, exits=exits)
