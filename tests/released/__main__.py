"""`make release` writes this version's data set, and the keys that its commands print."""

import json
import logging
import shutil
import sys
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from driver.settings import settings_from
from localstack import Stack
from tests.conftest import TEST_SETTINGS
from tests.released import FOLDER, TOPOLOGY, archives, outputs, story
from windfall.settings import Settings


def save(record, path):
    path.write_text(json.dumps(record, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


def write_data_set(folder, scratch):
    data = scratch / "data"
    data.mkdir()
    record, _ = story.play(Settings(data=data, **TEST_SETTINGS, **TOPOLOGY))
    save(record, folder / "sqlite-calls.json")
    archives.save_sqlite(data, folder / "sqlite.zip")
    with Stack(scratch / "stack") as stack:
        record, databases = story.play(settings_from(stack.env, **TEST_SETTINGS, **TOPOLOGY))
        save(record, folder / "mysql-calls.json")
        archives.save_mysql(databases, folder / "mysql.json.xz")


def main():
    logging.getLogger("windfall.events.consumer").disabled = True  # the story makes a dead letter on purpose
    release = version("windfall")
    if (FOLDER / release).exists():
        sys.exit(f"{release} has its data set already: raise the version with scripts/set_version.py")
    with TemporaryDirectory() as name:  # so that a run which fails leaves nothing
        scratch = Path(name)
        keys = outputs.read_keys(scratch)
        (scratch / release).mkdir()
        write_data_set(scratch / release, scratch)
        shutil.move(scratch / release, FOLDER)
    save({line: outputs.flatten(each) for line, each in keys.items()}, outputs.FOLDER / f"{release}.json")


if __name__ == "__main__":  # the processes that run the commands import this module too
    main()
