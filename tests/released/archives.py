"""A stopped suite's databases, as one file and back."""

import json
import lzma
from zipfile import ZIP_LZMA, ZipFile

from windfall.store import engines


def save_sqlite(data, path):
    with ZipFile(path, "w", ZIP_LZMA) as archive:
        for file in sorted(data.iterdir()):
            archive.write(file, file.name)


def restore_sqlite(path, data):
    with ZipFile(path) as archive:
        archive.extractall(data)


def save_mysql(databases, path):
    dump = {}
    for database in databases:
        with database.snapshot() as view:
            dump[database.name] = list(_statements(view.connection.exec_driver_sql))
    path.write_bytes(lzma.compress(json.dumps(dump, indent=1).encode()))


def restore_mysql(path, settings):
    for name, statements in json.loads(lzma.decompress(path.read_bytes())).items():
        server = engines.locate(settings, "", None)._replace(database=None)
        with engines.maintainer(server).begin() as connection:
            schema = f"{settings.namespace}_{name}"
            for statement in (f"CREATE SCHEMA {schema}", f"USE {schema}", *statements):
                connection.exec_driver_sql(statement)


def _statements(run):
    for table in run("SHOW TABLES").scalars().all():
        yield run(f"SHOW CREATE TABLE `{table}`").one()[1]
        if rows := [f"({', '.join(map(_literal, row))})" for row in run(f"SELECT * FROM `{table}`")]:
            yield f"INSERT INTO `{table}` VALUES {', '.join(rows)}"


def _literal(value):
    if isinstance(value, str):
        return f"_utf8mb4 x'{value.encode().hex()}'"
    if isinstance(value, bytes):
        return f"x'{value.hex()}'"
    return "NULL" if value is None else str(value)
