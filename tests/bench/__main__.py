"""`make bench`. ONLY names some of the parts."""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from localstack import Stack
from tests.bench import sizes

PARTS = {"rain": sizes.rain, "blacklist": sizes.blacklist, "simulate": sizes.simulate}

with TemporaryDirectory() as folder, Stack(folder) as stack:
    results = {name: PARTS[name](stack) for name in sys.argv[1:] or PARTS}
Path("build").mkdir(exist_ok=True)
Path("build/bench.json").write_text(json.dumps(results, indent=2))
print(json.dumps(results, indent=2))
