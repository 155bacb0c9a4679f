"""What was written for release 0.1.0 runs unchanged. `test_unfinished_upgrade` has what it stored."""

import json
import re
import shutil
import sys
from pathlib import Path

import pytest

from driver.command import dev, windfall
from localstack.installations import CHECKOUT, install
from tests.harness.examples import script_in, shell
from tests.released import outputs

# The first release's pages, in an order in which they can share a suite, and what its own test looked for.
SHOWN = {
    "docs/callers.md": ("only 0 left", "100 request", "async 100"),
    "README.md": ("windfall.api.award.v1.AwardService", "OUTCOME_WON", "INSUFFICIENT_CREDIT", "guest won"),
    "README.zh-CN.md": ("抢到",),
    "docs/campaigns.md": ("Cost: ", "to create", "already matches", "Added 3 of", "come out the same: 5."),
    "docs/money.md": ("OUTCOME_WON", "goes back", '"recovered": "80"', "reversed)", "\nmoney,CNY,total,"),
    "docs/operations.md": ("wrong odds", "has its default", "none"),
    "docs/query.md": ("activity or packet", "in all"),
    "docs/access.md": ("eyJ",),
}


@pytest.fixture(scope="module")
def first():
    return install("0.1.0")


@pytest.mark.parametrize("caller", ["upgraded", "left at 0.1.0"])
def test_the_first_releases_examples_work_as_pasted(first, caller, tmp_path):
    """The server is this release's. The caller's library and commands are of either."""
    scripts = (CHECKOUT if caller == "upgraded" else first).scripts
    with dev(tmp_path / "data") as suite:
        for page, shown in SHOWN.items():
            script = script_in((first.source / page).read_text()).replace("127.0.0.1:50051", suite.address)
            output = shell(f'PATH="{scripts}:$PATH"\n{script}', tmp_path, tools=["grpcurl"])
            assert [expected for expected in shown if expected not in output] == [], page


def test_a_test_that_was_written_for_the_first_releases_fixture_passes(first, tmp_path):
    page = (first.source / "docs/callers.md").read_text()
    [example] = re.findall(r"```python\n(def test_.*?)```", page, re.DOTALL)
    (tmp_path / "test_shop.py").write_text(example)
    shutil.copy(first.source / "services/windfall/cli/spring-festival.yaml", tmp_path)
    program = Path(sys.executable).with_name("pytest")
    assert "1 passed" in windfall(program=program, cwd=tmp_path, env={"PYTEST_ADDOPTS": ""})


def test_the_commands_print_every_key_and_column_that_a_release_printed(tmp_path):
    printed, files = outputs.read_keys(tmp_path), sorted(outputs.FOLDER.glob("*.json"))
    assert files[0].stem == "0.1.0"
    lost = [
        (file.stem, line, key)
        for file in files
        for line, keys in json.loads(file.read_bytes()).items()
        for key in keys
        if key not in printed[line]
    ]
    assert lost == []
