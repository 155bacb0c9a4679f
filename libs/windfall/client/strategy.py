from windfall.api.strategy.v1 import strategy_pb2 as pb
from windfall.client.stub import Rpc, Stub
from windfall.client.transport import Mode


class Strategy(Stub[Mode]):
    put_strategy = Rpc(pb.PutStrategyRequest, pb.PutStrategyResponse)
    get_strategy = Rpc(pb.GetStrategyRequest, pb.GetStrategyResponse)
    get_current_version = Rpc(pb.GetCurrentVersionRequest, pb.GetCurrentVersionResponse)
    get_odds = Rpc(pb.GetOddsRequest, pb.GetOddsResponse)
    update_blacklist = Rpc(pb.UpdateBlacklistRequest, pb.UpdateBlacklistResponse)
    batch_roll = Rpc(pb.BatchRollRequest, pb.BatchRollResponse)
