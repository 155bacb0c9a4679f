"""Storing the few named values that a service keeps in its catalog, such as a worker's progress."""

from windfall.store.schema import SavedValue, saved_values
from windfall.store.transaction import Tx
from windfall.store.use_case import metric_label


@metric_label("save")
def save_values(tx: Tx, latest: list[SavedValue]) -> list[SavedValue]:
    return [tx.put(saved_values, saved) for saved in latest]
