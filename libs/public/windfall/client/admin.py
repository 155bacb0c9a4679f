"""The client's methods for AdminService."""

from windfall.api.admin.v1 import admin_pb2 as pb
from windfall.client.stub import Listing, Rpc, Stub
from windfall.client.transport import Mode


class Admin(Stub[Mode]):
    sum_records = Rpc(pb.SumRecordsRequest, pb.SumRecordsResponse)
    find_request = Rpc(pb.FindRequestRequest, pb.FindRequestResponse)
    list_toggles = Listing(pb.ListTogglesRequest, pb.Toggle)
    get_toggle = Rpc(pb.GetToggleRequest, pb.GetToggleResponse)
    set_toggle = Rpc(pb.SetToggleRequest, pb.SetToggleResponse)
    unset_toggle = Rpc(pb.UnsetToggleRequest, pb.UnsetToggleResponse)
    list_dead_letters = Listing(pb.ListDeadLettersRequest, pb.DeadLetter)
    get_dead_letter = Rpc(pb.GetDeadLetterRequest, pb.GetDeadLetterResponse)
    replay_dead_letter = Rpc(pb.ReplayDeadLetterRequest, pb.ReplayDeadLetterResponse)
    discard_dead_letter = Rpc(pb.DiscardDeadLetterRequest, pb.DiscardDeadLetterResponse)
    get_caller = Rpc(pb.GetCallerRequest, pb.GetCallerResponse)
    list_log_entries = Listing(pb.ListLogEntriesRequest, pb.LogEntry)
    apply_freezes = Rpc(pb.ApplyFreezesRequest, pb.ApplyFreezesResponse)
    erase_user_data = Rpc(pb.EraseUserDataRequest, pb.EraseUserDataResponse)
    describe_sources = Rpc(pb.DescribeSourcesRequest, pb.DescribeSourcesResponse)
