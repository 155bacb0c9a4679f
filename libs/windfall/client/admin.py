from windfall.api.admin.v1 import admin_pb2 as pb
from windfall.client.stub import Rpc, Stub
from windfall.client.transport import Mode


class Admin(Stub[Mode]):
    sum_records = Rpc(pb.SumRecordsRequest, pb.SumRecordsResponse)
    find_request = Rpc(pb.FindRequestRequest, pb.FindRequestResponse)
    list_toggles = Rpc(pb.ListTogglesRequest, pb.ListTogglesResponse)
    get_toggle = Rpc(pb.GetToggleRequest, pb.GetToggleResponse)
    set_toggle = Rpc(pb.SetToggleRequest, pb.SetToggleResponse)
    unset_toggle = Rpc(pb.UnsetToggleRequest, pb.UnsetToggleResponse)
