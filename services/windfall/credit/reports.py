"""What credit gives to reports and request look-ups."""

from collections.abc import Iterator

import sqlalchemy as sa

from windfall.credit.tables import entries, verdicts
from windfall.runtime.reports import Figure, ReportScope, RequestRecord, sum_figures
from windfall.store import View
from windfall.values import origin_of


def figures(view: View, scope: ReportScope) -> Iterator[Figure]:
    entry = entries.c
    ours = sa.func.substr(entry.origin, 1, len(origin_of(""))) == origin_of("")
    # A caller may use the same source kinds as our services do, so its entries are all counted as "caller".
    kind = sa.case((ours, entry.source_kind), else_="caller").label("kind")
    within = scope.includes(entry.campaign, entry.created_at)
    by = entry.unit, kind, entry.operation
    return sum_figures(view, "entries", entries, within, amount=sa.func.abs(entry.amount), by=by)


def find_request(view: View, user_id: str, request_id: str) -> Iterator[RequestRecord]:
    for entry in view.select(entries, entries.c.user_id == user_id, entries.c.request_id == request_id):
        yield RequestRecord(entry.operation.title(), entry.origin, "posted", [entry.id], entry.created_at)
    for each in view.select(verdicts, verdicts.c.user_id == user_id, verdicts.c.request_id == request_id):
        yield RequestRecord(each.operation.title(), each.origin, each.verdict, [], each.created_at)
