"""AdminService's RPC that lists the operators' log."""

import json
from contextlib import suppress
from dataclasses import dataclass

from windfall.api.admin.v1 import admin_pb2 as pb
from windfall.errors import Transient
from windfall.rpc import Call, Fields, Page, timestamp
from windfall.runtime.admin.reports import RunningServices
from windfall.runtime.admin.toggle_log import ToggleLog
from windfall.store.schema import LOG_ORDER, LogEntry, operator_log

ENTRIES_PER_READ = 128  # each can have several hundred KiB
_INDEXED = ("user_id", "campaign", "actor")  # the most selective first


@dataclass(frozen=True)
class LogAdmin:
    running: RunningServices
    toggle_log: ToggleLog

    async def list_log_entries(
        self, call: Call, request: pb.ListLogEntriesRequest
    ) -> pb.ListLogEntriesResponse:
        fields, entry = Fields(request), operator_log.c
        service, app = self.running.named(fields)
        begins, ends = fields.period()
        wanted = {name: fields.id(name) for name in (*_INDEXED, "action") if getattr(request, name)}
        if service.name == ToggleLog.SERVICE:
            with suppress(Transient):  # the worker copies them once ZooKeeper is back
                await self.toggle_log.copy_changes()
        rows, token = await Page(request).fetch(
            [app.store.catalog, *app.store.shards],
            operator_log,
            entry.created_at >= begins,
            entry.created_at < ends,
            *(getattr(entry, name) == value for name, value in wanted.items()),
            order=LOG_ORDER,
            newest_first=True,
            bytes_of=_bytes_of,
            rows_per_read=ENTRIES_PER_READ,
            index=(next((name for name in _INDEXED if name in wanted), "created_at"),),
        )
        entries = [_entry_message(service.name, row) for row in rows]
        return pb.ListLogEntriesResponse(entries=entries, next_page_token=token)


def _bytes_of(entry: LogEntry) -> int:
    return _entry_message("", entry).ByteSize()


def _entry_message(service: str, entry: LogEntry) -> pb.LogEntry:
    return pb.LogEntry(
        service=service,
        create_time=timestamp(entry.created_at),
        actor=entry.actor,
        action=entry.action,
        subject=entry.subject,
        campaign=entry.campaign,
        user_id=entry.user_id,
        reason=entry.reason,
        before=json.loads(entry.old_values),
        after=json.loads(entry.new_values),
    )
