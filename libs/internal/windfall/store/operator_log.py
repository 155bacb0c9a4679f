"""The operators' log. An entry is written by the transaction that makes the change which it describes."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

from windfall.store.idempotency import digest
from windfall.store.schema import LogEntry, LogHead, log_heads, operator_log
from windfall.store.transaction import Tx
from windfall.values import MAX_INT64, Micros
from windfall.values.sizes import KIB

Values: TypeAlias = Mapping[str, Any]

MAX_VALUE_BYTES = 64 * KIB  # a definition can have 4 MiB, and a page of the log has to hold two of it
_HEAD = LogHead("latest")


class Operator(NamedTuple):
    """Who makes a change, and why."""

    actor: str
    reason: str = ""


def log_action(
    tx: Tx,
    operator: Operator,
    action: str,
    subject: str = "",
    *,
    campaign: str = "",
    user_id: str = "",
    before: Values | None = None,
    after: Values | None = None,
    moment: Micros | None = None,
) -> None:
    """The values must hold no secret, code or address, because an entry is never changed or erased."""
    head = lock_log(tx)
    entry = LogEntry(
        number=head.number + 1,
        previous=head.digest,
        created_at=tx.now if moment is None else moment,
        actor=operator.actor,
        action=action,
        subject=subject,
        campaign=campaign,
        user_id=user_id,
        reason=operator.reason,
        old_values=_to_json(before or {}),
        new_values=_to_json(after or {}),
    )
    entry = tx.add(operator_log, entry._replace(digest=digest_of(entry)))
    (tx.put if head.number else tx.add)(log_heads, head._replace(number=entry.number, digest=entry.digest))


def lock_log(tx: Tx) -> LogHead:
    key = log_heads.key_of(_HEAD)
    tx.lock(log_heads, [key])
    return tx.get(log_heads, key) or _HEAD


def digest_of(entry: LogEntry) -> int:
    return digest(*entry[:-1]) & MAX_INT64


def differences(before: Values, after: Values) -> dict[str, Any]:
    """The `before` and `after` of `log_action`, with only the values that are not the same in both."""
    changed = {name for name in {*before, *after} if before.get(name) != after.get(name)}
    return {
        side: {name: value for name, value in values.items() if name in changed}
        for side, values in (("before", before), ("after", after))
    }


def _to_json(values: Values) -> str:
    return json.dumps({name: _storable(value) for name, value in values.items()}, ensure_ascii=False)


def _storable(value: Any) -> Any:
    if type(value) is int:
        return str(value)  # as protobuf's JSON has it, since many readers would round a large number
    size = len(json.dumps(value, ensure_ascii=False).encode())
    return value if size <= MAX_VALUE_BYTES else f"({size:,} bytes, which is too large to keep)"
