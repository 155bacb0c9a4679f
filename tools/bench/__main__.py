"""`make bench`. ONLY picks the parts to run; build/bench.json keeps the last results of the others."""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from bench import overload, sizes, speed, viewers
from bench.rounds import Figure
from localstack import Stack

PARTS = [
    speed.core,
    speed.others,
    speed.replicas,
    speed.growth,
    overload.overload,
    viewers.viewers,
    sizes.rain,
    sizes.blacklist,
    sizes.simulate,
]
RESULTS = Path("build/bench.json")


def format_figure(name: str, value: Figure) -> str:
    if "median" not in value:
        return f"{name:52} {', '.join(f'{part} {amount:,}' for part, amount in value.items())}"
    verdict = f"  {value['target']}: {'met' if value['met'] else 'MISSED'}" if "target" in value else ""
    return f"{name:52} {value['median']:>10,} ({value['least']:,} to {value['most']:,}){verdict}"


parts = {part.__name__: part for part in PARTS}
if unknown := set(sys.argv[1:]) - set(parts):
    sys.exit(f"there is no part {unknown.pop()!r}; choose from {', '.join(parts)}")
RESULTS.parent.mkdir(exist_ok=True)
results = json.loads(RESULTS.read_bytes()) if RESULTS.exists() else {}
with TemporaryDirectory() as folder, Stack(folder) as stack:
    for name in sys.argv[1:] or parts:
        results[name] = parts[name](stack)
        RESULTS.write_text(json.dumps(results, indent=2, ensure_ascii=False))
        print(name, *(format_figure(*each) for each in results[name].items()), sep="\n  ", flush=True)
