"""Sharded SQL storage, written by group commit."""

from windfall.store.database import Database
from windfall.store.idempotency import IdempotencyKey, digest, previous_result
from windfall.store.operator_log import Operator, log_action
from windfall.store.schema import Schema
from windfall.store.store import Store
from windfall.store.table import Key, Table
from windfall.store.transaction import Tx
from windfall.store.use_case import UseCase, metric_label
from windfall.store.view import View

__all__ = [
    "Database",
    "IdempotencyKey",
    "Key",
    "Operator",
    "Schema",
    "Store",
    "Table",
    "Tx",
    "UseCase",
    "View",
    "digest",
    "log_action",
    "metric_label",
    "previous_result",
]
