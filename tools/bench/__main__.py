"""`make bench`. ONLY picks the parts to run; build/bench.json keeps the last results of the others.

With AGAINST, the parts are the rows of `against.py`.
"""

import json
import signal
import sys
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

from bench import (
    against,
    expiry,
    frozen,
    gateway,
    greedy,
    h2load,
    history,
    lottery,
    overload,
    shop,
    sizes,
    speed,
    storage,
    viewers,
)
from bench.rounds import Figure
from localstack import Stack, StackError
from localstack.installations import install

PARTS = [
    speed.core,
    speed.others,
    speed.replicas,
    speed.budgets,
    speed.growth,
    frozen.frozen,
    shop.shop,
    expiry.expiry,
    h2load.h2load,
    gateway.http,
    history.history,
    overload.overload,
    overload.batch_overload,
    greedy.greedy,
    viewers.viewers,
    sizes.rain,
    lottery.lottery,
    sizes.blacklist,
    sizes.simulate,
    storage.storage,
]
RESULTS = Path("build/bench.json")


def format_figure(name: str, value: Figure) -> str:
    if "median" not in value:
        return f"{name:52} {', '.join(f'{part} {amount:,}' for part, amount in value.items())}"
    verdict = f"  {value['target']}: {'met' if value['met'] else 'MISSED'}" if "target" in value else ""
    return f"{name:52} {value['median']:>10,} ({value['least']:,} to {value['most']:,}){verdict}"


parser = ArgumentParser("bench")
parser.add_argument("--against", metavar="COMMIT")
parser.add_argument("only", nargs="*")
arguments = parser.parse_args()
parts = {part.__name__: part for part in PARTS}
choices = list(against.ROWS if arguments.against else parts)
names = arguments.only or choices
if unknown := set(names) - set(choices):
    sys.exit(f"there is no part {unknown.pop()!r}; choose from {', '.join(choices)}")
if arguments.against:
    try:
        install(arguments.against)  # a mistyped commit fails before the servers start
    except StackError as error:
        sys.exit(str(error))
RESULTS.parent.mkdir(exist_ok=True)
results = json.loads(RESULTS.read_bytes()) if RESULTS.exists() else {}
with TemporaryDirectory() as folder, Stack(folder) as stack:
    if arguments.against:
        reports = against.compare(stack, arguments.against, names)
    else:
        reports = ((name, parts[name](stack)) for name in names)
    for name, figures in reports:
        results[name] = figures
        RESULTS.write_text(json.dumps(results, indent=2, ensure_ascii=False))
        print(name, *(format_figure(*each) for each in figures.items()), sep="\n  ", flush=True)
    for server in ("kafka", "mysql"):  # their data is thrown away, and a clean stop is slow
        stack.signal(server, signal.SIGKILL)
