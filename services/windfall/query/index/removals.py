"""The marks that keep voided wins off the live feed, and erased users off the feed and out of greetings.

They are stored apart from the index, so neither an old event nor a reindex can undo them.
"""

from collections.abc import Iterable, Sequence

from windfall.errors import unwrap
from windfall.query.domain.records import Record, RecordKind, Removal, is_removed, removal_keys
from windfall.query.index import RecordIndex
from windfall.query.tables import removals
from windfall.store import Store, Tx, metric_label
from windfall.values import MAX_INT64


async def put_records(store: Store, index: RecordIndex, batch: Sequence[Record]) -> None:
    """Only a batch that has a void or a greeting needs the marks."""
    voids = (each for each in batch if each.kind == RecordKind.VOID)
    await add_removals(
        store, [Removal(each.user_id, each.id.removesuffix("-void"), MAX_INT64) for each in voids]
    )
    greetings = [each for each in batch if each.kind == RecordKind.SEND and each.title]
    erased = await find_removed(store, greetings)
    await index.put([each._replace(title="") if each.id in erased else each for each in batch])
    # An erasure that began meanwhile may have looked for these records before they were there.
    if late := await find_removed(store, [each for each in greetings if each.id not in erased]):
        await index.put([each._replace(title="") for each in greetings if each.id in late])


async def find_removed(store: Store, records: Sequence[Record]) -> set[str]:
    """The ids of those that a mark covers."""
    keys = list({key for record in records for key in removal_keys(record)})
    found = await store.catalog.get_all(removals, keys) if keys else []
    marks = by_key(filter(None, found))
    return {record.id for record in records if is_removed(record, marks)}


def by_key(marks: Iterable[Removal]) -> dict[tuple[str, str], Removal]:
    return {(mark.user_id, mark.draw_id): mark for mark in marks}


async def add_removals(store: Store, marks: list[Removal]) -> None:
    for outcome in await store.catalog.write_all(_add_removals, marks, critical=True) if marks else ():
        unwrap(outcome)


@metric_label("remove")
def _add_removals(tx: Tx, marks: list[Removal]) -> list[None]:
    tx.lock(removals, map(removals.key_of, marks))
    for mark in marks:
        before = tx.get(removals, removals.key_of(mark))
        if before is None or before.until < mark.until:
            (tx.put if before else tx.add)(removals, mark._replace(created_at=tx.now))
    return [None] * len(marks)
