"""Helpers for Alembic revisions. A revision runs on every database, and acts where its table belongs."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa
from alembic import context, op

from windfall.store.table import BOOL, BYTES, ID, INT, TEXT, Names, Place, define

__all__ = ["BOOL", "BYTES", "ID", "INT", "TEXT", "Place", "column", "create", "names"]


def column(name: str, kind: Any, *, nullable: bool = False) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=nullable)


def names(name: str, place: Place) -> list[str]:
    """The table's physical names in the database being migrated."""
    database = context.config.attributes["database"]
    return place.names(name, catalog=database.is_catalog, tables=database.topology.tables)


def create(
    name: str,
    place: Place,
    *columns: sa.Column[Any],
    key: Names,
    unique: Sequence[Names] = (),
    indexes: Sequence[Names] = (),
) -> None:
    for part in names(name, place):
        table = define(
            sa.MetaData(), part, columns, slotted=place.slotted, key=key, unique=unique, indexes=indexes
        )
        # MySQL commits each DDL statement, so an interrupted revision has left some of these behind.
        op.execute(sa.schema.CreateTable(table, if_not_exists=True))
        for index in table.indexes:
            index.create(op.get_bind(), checkfirst=True)
