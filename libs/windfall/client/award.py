from windfall.api.award.v1 import award_pb2 as pb
from windfall.client.stub import Listing, Rpc, Stub
from windfall.client.transport import Mode


class Award(Stub[Mode]):
    put_award = Rpc(pb.PutAwardRequest, pb.PutAwardResponse)
    get_award = Rpc(pb.GetAwardRequest, pb.GetAwardResponse)
    list_wins = Listing(pb.ListWinsRequest, pb.Win)
    get_win = Rpc(pb.GetWinRequest, pb.GetWinResponse)
