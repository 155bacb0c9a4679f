"""`python -m scripts.compatibility` compares this checkout with the last release."""

import argparse
import sys
from importlib.metadata import version

from scripts.compatibility import baseline

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--renew", action="store_true", help="record this checkout as the release")

if parser.parse_args().renew:
    baseline.save(baseline.describe_checkout(), version("windfall"))
elif breaks := list(baseline.find_breaks(baseline.load(), baseline.describe_checkout())):
    sys.exit("\n  ".join([f"These break the release that {baseline.FILE.name} describes:", *breaks]))
