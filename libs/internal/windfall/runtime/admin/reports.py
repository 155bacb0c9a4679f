"""AdminService's RPCs that read a service's records: SumRecords and FindRequest."""

import asyncio
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain

from windfall.api.admin.v1 import admin_pb2 as pb
from windfall.errors import NotFound
from windfall.rpc import Call, Fields, timestamp
from windfall.runtime.reports import ReportScope
from windfall.runtime.service import App, Service
from windfall.store import View
from windfall.values import MAX_INT64

ADMIN_API = pb.DESCRIPTOR.services_by_name["AdminService"]


@dataclass(frozen=True)
class RunningServices:
    """The services of this process, by name."""

    services: Mapping[str, Service]
    apps: Mapping[str, App]

    def named(self, fields: Fields) -> tuple[Service, App]:
        if (name := fields.id("service")) not in self.apps:
            raise NotFound(kind="service in this process", id=name)
        return self.services[name], self.apps[name]


@dataclass(frozen=True)
class ReportAdmin:
    running: RunningServices

    async def sum_records(self, call: Call, request: pb.SumRecordsRequest) -> pb.SumRecordsResponse:
        fields = Fields(request)
        service, app = self.running.named(fields)
        ends = fields.time("end_time")
        ends = min(MAX_INT64 if ends is None else ends, app.clock())
        if request.all_campaigns and request.campaign:
            raise fields.invalid("all_campaigns", "can't be set together with campaign")
        campaign = None if request.all_campaigns else fields.id("campaign")
        zone = request.expiry_timezone and fields.zone("expiry_timezone", "")
        scope = ReportScope(campaign, fields.time("begin_time") or 0, ends, zone)
        records: Counter[tuple[str, str, tuple[str, ...]]] = Counter()
        amounts = records.copy()

        def add_figures(view: View) -> None:
            for figure in service.figures(view, scope):
                records[figure[:3]] += figure.records
                amounts[figure[:3]] += figure.amount

        for database in app.store.shards:
            await database.read_snapshot(add_figures)
        figures = [
            pb.Figure(name=key[0], unit=key[1], labels=key[2], count=records[key], amount=str(amounts[key]))
            for key in sorted(+records)
        ]
        return pb.SumRecordsResponse(figures=figures, end_time=timestamp(ends))

    async def find_request(self, call: Call, request: pb.FindRequestRequest) -> pb.FindRequestResponse:
        fields = Fields(request)
        service, app = self.running.named(fields)
        wanted = fields.id("user_id"), fields.id("request_id")
        found = await asyncio.gather(
            *(
                shard.read(lambda view: list(service.find_request(view, *wanted)))
                for shard in app.store.shards
            )
        )
        return pb.FindRequestResponse(
            footprints=[
                pb.Footprint(rpc=rpc, origin=origin, state=state, ids=ids, create_time=timestamp(moment))
                for rpc, origin, state, ids, moment in chain(*found)
            ]
        )
