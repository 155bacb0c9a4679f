"""`python -m scripts.compatibility` compares this checkout with every release."""

import argparse
import sys
from importlib.metadata import version

from scripts.compatibility import baseline

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--renew", action="store_true", help="then record this checkout as a new release")
arguments, checkout = parser.parse_args(), baseline.describe_checkout()

for release in baseline.list_releases():
    if breaks := list(baseline.find_breaks(baseline.load(release), checkout)):
        sys.exit("\n  ".join([f"These break release {release}:", *breaks]))
if arguments.renew:
    if (release := version("windfall")) in baseline.list_releases():
        sys.exit(f"{release} is recorded already: raise the version with scripts/set_version.py")
    baseline.save(checkout, release)
