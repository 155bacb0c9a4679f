"""Migrating empty SQLite databases takes seconds, so a process does it once and copies the result."""

from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from windfall.store import Store, migrating

_files = {}  # by service and topology


def start_from_migrated_copy(settings, services):
    """Unless the folder has data already."""
    if any(settings.data.glob("*.sqlite")):
        return
    for service in services:
        key = service.name, settings.databases, settings.tables
        if key not in _files:
            _files[key] = _migrate(settings, service)
        for name, content in _files[key].items():
            (settings.data / name).write_bytes(content)


def _migrate(settings, service):
    with TemporaryDirectory() as folder:
        with closing(Store(settings.model_copy(update={"data": Path(folder)}), service.schema)) as store:
            migrating.migrate(store)
        return {file.name: file.read_bytes() for file in Path(folder).iterdir()}
