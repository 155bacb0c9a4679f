"""`make chaos`: the long fault run. It writes its report to build/chaos.json."""

import json
import sys
from argparse import ArgumentParser
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from chaos.faults import plan
from chaos.run import run
from localstack import Stack

parser = ArgumentParser(prog="python -m chaos", description=__doc__)
parser.add_argument("seed", type=int, nargs="?", default=1)
parser.add_argument("operations", type=int, nargs="?", default=340_000, help="the least number to make")
parser.add_argument("faults", type=int, nargs="?", default=100, help="how many to inject")
arguments = parser.parse_args()
if arguments.operations < 1 or arguments.faults < 0:
    parser.error("operations must be at least 1, and faults at least 0")
with TemporaryDirectory() as folder, Stack(folder) as stack:
    faults = plan(arguments.faults, Random(arguments.seed))
    report = run(stack, "chaos", seed=arguments.seed, operations=arguments.operations, faults=faults)
# One drop may happen to miss every COMMIT, but several can't.
if report["faults"].get("drop_commits", 0) >= 3 and not report["commit_replies_lost"]:
    report["failures"].append("no COMMIT lost its reply")
Path("build").mkdir(exist_ok=True)
Path("build/chaos.json").write_text(json.dumps(report, indent=2))
print(json.dumps(report, indent=2))
sys.exit(bool(report["failures"]))
