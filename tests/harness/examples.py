"""Running the examples that the docs show."""

import os
import re

from driver.command import ROOT, windfall
from localstack import tool
from localstack.deployment import WINDFALL


def run_examples(page, address, cwd, web_address=""):
    """Run, in one shell, the blocks of a page that follow a `<!-- tested -->` line. Gives their output."""
    script = script_in((ROOT / page).read_text()).replace("127.0.0.1:50051", address)
    return shell(script.replace("127.0.0.1:50080", web_address), cwd, tools=["grpcurl", "curl"])


def script_in(markdown):
    blocks = re.findall(r"<!-- tested -->\n```(sh|python)\n(.*?)```", markdown, re.DOTALL)
    assert blocks
    return "".join(f"python - <<'END'\n{text}END\n" if kind == "python" else text for kind, text in blocks)


def shell(script, cwd, tools=(), env=None, exits=0):
    """Run a script with `windfall` and these tools on its PATH."""
    folders = [WINDFALL.parent, *(tool(name).parent for name in tools), os.environ["PATH"]]
    env = {"PATH": os.pathsep.join(map(str, folders)), **(env or {})}
    return windfall("-euo", "pipefail", "-c", script, program="bash", env=env, cwd=cwd, exits=exits)
