import subprocess
from contextlib import contextmanager

from localstack.deployment import WINDFALL


@contextmanager
def kept_demo(program=WINDFALL, cwd=None):
    """Run `windfall demo --keep`, and give what it printed: each line's rest, by its words before a colon."""
    with subprocess.Popen([program, "demo", "--keep"], stdout=subprocess.PIPE, text=True, cwd=cwd) as demo:
        try:
            lines = {}
            while "gRPC" not in lines:
                name, _, rest = next(demo.stdout).partition(":")
                lines[name.strip()] = rest.strip()
            yield lines
        finally:
            demo.terminate()
        assert demo.wait(60) == 0
