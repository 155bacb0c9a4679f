from windfall.api.admin.v1 import admin_pb2 as pb
from windfall.client.stub import Rpc, Stub
from windfall.client.transport import Mode


class Admin(Stub[Mode]):
    sum_records = Rpc(pb.SumRecordsRequest, pb.SumRecordsResponse)
    find_request = Rpc(pb.FindRequestRequest, pb.FindRequestResponse)
