"""The check that no entry of the operators' log has been changed or removed."""

from collections.abc import Iterator

from windfall.audit.excerpts import Rows, stamped
from windfall.audit.facts import Check, Fact, row_name
from windfall.store import View
from windfall.store.operator_log import digest_of
from windfall.store.schema import log_heads, operator_log
from windfall.values import Micros

OPERATOR_LOG = Check("operator-log", "no entry of the operators' log has been changed or removed")


def log_facts(view: View) -> Iterator[Fact]:
    """Each entry is expected by the one after it, and the last by the head."""
    for head in view.scan(log_heads):
        yield OPERATOR_LOG.expects((head.number, head.digest), row_name(log_heads, head))
    for entry in view.scan(operator_log):
        row = row_name(operator_log, entry)
        yield OPERATOR_LOG.finds((entry.number, digest_of(entry)), row)
        if entry.number > 1:
            yield OPERATOR_LOG.expects((entry.number - 1, entry.previous), row)


def recent_log_rows(since: Micros) -> list[Rows]:
    return [Rows(log_heads), stamped(operator_log, "created_at", since)]
