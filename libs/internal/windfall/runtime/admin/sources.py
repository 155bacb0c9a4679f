"""AdminService's RPC by which the credit service learns what a user's entries were for."""

from dataclasses import dataclass

from windfall.api.admin.v1 import admin_pb2 as pb
from windfall.rpc import Call, Fields
from windfall.runtime.admin.reports import RunningServices
from windfall.runtime.sources import Source, SourceDetail
from windfall.values import MAX_BATCH


@dataclass(frozen=True)
class SourceAdmin:
    running: RunningServices

    async def describe_sources(
        self, call: Call, request: pb.DescribeSourcesRequest
    ) -> pb.DescribeSourcesResponse:
        fields = Fields(request)
        service, app = self.running.named(fields)
        user_id, asked = fields.id("user_id"), fields.each("sources", min_items=1, max_items=MAX_BATCH)
        sources = [Source(each.id("kind"), each.id("id")) for each in asked]
        found = await service.describe_sources(app, user_id, sources) if service.describe_sources else {}
        details = (pb.SourceDetail(**found.get(each, SourceDetail())._asdict()) for each in sources)
        return pb.DescribeSourcesResponse(details=details)
