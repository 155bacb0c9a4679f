"""`python scripts/set_version.py 1.2.3` writes a new version into every file that names the current one."""

import argparse
import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
NUMBER = r"\d+\.\d+\.\d+"
# The project's version, and the image's tag. Other mentions of a release are about that release.
MENTION = re.compile(rf'(^version = "|\bwindfall:|\bnewTag: )({NUMBER})', re.MULTILINE)
PLACES = ("pyproject.toml", "*.md", "docs/*.md", "deploy/Dockerfile", "deploy/*.yaml", "deploy/k8s/**/*.yaml")


def find_versions(root: Path) -> dict[Path, set[str]]:
    files = (file for place in PLACES for file in root.glob(place))
    found = {file: {number for _, number in MENTION.findall(file.read_text("utf-8"))} for file in files}
    return {file: numbers for file, numbers in found.items() if numbers}


def set_version(root: Path, version: str) -> None:
    for file in find_versions(root):
        file.write_text(MENTION.sub(rf"\g<1>{version}", file.read_text("utf-8")), "utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("version")
    if not re.fullmatch(NUMBER, wanted := parser.parse_args().version):
        parser.error(f"{wanted!r} is not three numbers, such as 1.2.3")
    set_version(ROOT, wanted)
