"""Sharded SQL storage, written by group commit."""

from windfall.store.database import Database, UseCase
from windfall.store.idempotency import Request, digest, earlier
from windfall.store.schema import Schema
from windfall.store.store import Store
from windfall.store.table import Key, Table
from windfall.store.transaction import Tx
from windfall.store.view import View

__all__ = [
    "Database",
    "Key",
    "Request",
    "Schema",
    "Store",
    "Table",
    "Tx",
    "UseCase",
    "View",
    "digest",
    "earlier",
]
