"""`make chaos`: the long fault run. It writes its report to build/chaos.json."""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from chaos.run import run
from localstack import Stack

seed = int(sys.argv[1]) if sys.argv[1:] else 1
with TemporaryDirectory() as folder, Stack(folder) as stack:
    report = run(stack, "chaos", seed=seed, operations=200_000, faults=100)
if not report["commit_replies_lost"]:
    report["failures"].append("no COMMIT lost its reply")
Path("build").mkdir(exist_ok=True)
Path("build/chaos.json").write_text(json.dumps(report, indent=2))
print(json.dumps(report, indent=2))
sys.exit(bool(report["failures"]))
