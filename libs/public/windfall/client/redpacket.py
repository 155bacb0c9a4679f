"""The client's methods for RedPacketService."""

from windfall.api.redpacket.v1 import redpacket_pb2 as pb
from windfall.client.stub import Listing, Rpc, Stub
from windfall.client.transport import Mode


class RedPacket(Stub[Mode]):
    send = Rpc(pb.SendRequest, pb.SendResponse)
    grab = Rpc(pb.GrabRequest, pb.GrabResponse)
    batch_grab = Rpc(pb.BatchGrabRequest, pb.BatchGrabResponse)
    get_packet = Rpc(pb.GetPacketRequest, pb.GetPacketResponse)
    list_grabs = Listing(pb.ListGrabsRequest, pb.Grab)
    batch_get_packets = Rpc(pb.BatchGetPacketsRequest, pb.BatchGetPacketsResponse)
    close_packet = Rpc(pb.ClosePacketRequest, pb.ClosePacketResponse)
    put_rain = Rpc(pb.PutRainRequest, pb.PutRainResponse)
    get_rain = Rpc(pb.GetRainRequest, pb.GetRainResponse)
    list_rains = Listing(pb.ListRainsRequest, pb.Rain)
    close_rains = Rpc(pb.CloseRainsRequest, pb.CloseRainsResponse)
    find_funded_rains = Rpc(pb.FindFundedRainsRequest, pb.FindFundedRainsResponse)
