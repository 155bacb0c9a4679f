"""AdminService's RPC that tells callers who they are."""

from dataclasses import dataclass

from windfall.api.access.v1.access_pb2 import Role
from windfall.api.admin.v1 import admin_pb2 as pb
from windfall.rpc import Call
from windfall.settings import Settings


@dataclass(frozen=True)
class CallerAdmin:
    settings: Settings

    async def get_caller(self, call: Call, request: pb.GetCallerRequest) -> pb.GetCallerResponse:
        return pb.GetCallerResponse(
            subject=call.user_id or call.actor,
            roles=[Role.Value(f"ROLE_{role.upper()}") for role in sorted(call.roles)],
            segments=sorted(call.segments),
            timezone=self.settings.timezone.key,
        )
