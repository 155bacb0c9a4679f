"""`make release` writes this version's data set."""

import json
import sys
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from driver.settings import settings_from
from localstack import Stack
from tests.conftest import TEST_SETTINGS
from tests.harness import Suite
from tests.released import FOLDER, TOPOLOGY, archives
from tests.released.story import Story
from windfall.settings import Settings


def play(settings):
    """Gives the story's record, and the suite's databases."""
    with Suite(settings) as suite, suite.clock.stopped():
        story = Story(suite)
        record = json.dumps(story.tell(), indent=1, ensure_ascii=False)
        assert story.empty_tables() == []
    return record, [database for store in suite.auditor.stores.values() for database in store.databases]


out = FOLDER / version("windfall")
if out.exists():
    sys.exit(f"{out.name} has its data set already: raise the version in pyproject.toml")
with TemporaryDirectory() as folder, TemporaryDirectory() as data, Stack(folder) as stack:
    on_sqlite, _ = play(Settings(data=Path(data), **TEST_SETTINGS, **TOPOLOGY))
    on_mysql, databases = play(settings_from(stack.env, **TEST_SETTINGS, **TOPOLOGY))
    out.mkdir()
    archives.save_sqlite(Path(data), out / "sqlite.zip")
    archives.save_mysql(databases, out / "mysql.json.xz")
(out / "sqlite-calls.json").write_text(on_sqlite, encoding="utf-8")
(out / "mysql-calls.json").write_text(on_mysql, encoding="utf-8")
