"""The client's methods for QueryService."""

from windfall.api.query.v1 import query_pb2 as pb
from windfall.client.stub import Listing, Rpc, Stream, Stub
from windfall.client.transport import Mode


class Query(Stub[Mode]):
    search_records = Listing(pb.SearchRecordsRequest, pb.Record)
    list_user_packets = Listing(pb.ListUserPacketsRequest, pb.Record)
    get_totals = Rpc(pb.GetTotalsRequest, pb.GetTotalsResponse)
    watch_wins = Stream(pb.WatchWinsRequest, pb.WatchWinsResponse)
    rank_users = Rpc(pb.RankUsersRequest, pb.RankUsersResponse)
