"""AdminService's RPCs by which the credit service has another service freeze or erase users."""

from dataclasses import dataclass

from windfall.api.admin.v1 import admin_pb2 as pb
from windfall.rpc import Call, Fields
from windfall.runtime.admin.reports import RunningServices
from windfall.store.freezes import FreezeState
from windfall.values import MAX_BATCH, MAX_INT64


@dataclass(frozen=True)
class UserAdmin:
    running: RunningServices

    async def apply_freezes(self, call: Call, request: pb.ApplyFreezesRequest) -> pb.ApplyFreezesResponse:
        fields = Fields(request)
        service, app = self.running.named(fields)
        states = [
            FreezeState(each.id("user_id"), each.number("changes", 1, MAX_INT64))
            for each in fields.each("states", min_items=1, max_items=MAX_BATCH)
        ]
        if service.apply_freezes:
            await service.apply_freezes(app.store, states)
        return pb.ApplyFreezesResponse()

    async def erase_user_data(self, call: Call, request: pb.EraseUserDataRequest) -> pb.EraseUserDataResponse:
        fields = Fields(request)
        service, app = self.running.named(fields)
        user_id, erased_at = fields.id("user_id"), fields.time("erase_time")
        if erased_at is None:
            raise fields.invalid("erase_time", "is required")
        if service.erase_user:
            await service.erase_user(app, user_id, erased_at)
        return pb.EraseUserDataResponse()
