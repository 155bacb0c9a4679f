"""What the commands have in common."""

import subprocess
import sys

import pytest
from typer.testing import CliRunner

from windfall.cli.main import _app


def test_commands_that_only_call_a_suite_do_not_import_a_server():
    script = """
import sys
from windfall.cli.main import _app
for name in "apply export codes lottery wins freeze log search statement user verify end".split():
    _app(name)
    assert not {"sqlalchemy", "aiohttp", "openpyxl"} & sys.modules.keys(), name
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("command", ["frozen", "search", "statement", "wins list claimed"])
@pytest.mark.parametrize("other", ["--csv", "--json"])
def test_a_list_is_saved_or_printed_but_not_both(tmp_path, command, other):
    words = [*command.split(), "--xlsx", str(tmp_path / "list.xlsx"), other, "--target", "unused"]
    refused = CliRunner().invoke(_app(words[0]), words, standalone_mode=False)
    assert "only one of" in str(refused.exception)
