"""The client's methods for StrategyService."""

from windfall.api.strategy.v1 import strategy_pb2 as pb
from windfall.client.stub import Listing, Rpc, Stub
from windfall.client.transport import Mode


class Strategy(Stub[Mode]):
    put_strategy = Rpc(pb.PutStrategyRequest, pb.PutStrategyResponse)
    get_strategy = Rpc(pb.GetStrategyRequest, pb.GetStrategyResponse)
    get_current_version = Rpc(pb.GetCurrentVersionRequest, pb.GetCurrentVersionResponse)
    get_odds = Rpc(pb.GetOddsRequest, pb.GetOddsResponse)
    list_versions = Listing(pb.ListVersionsRequest, pb.Version)
    get_version = Rpc(pb.GetVersionRequest, pb.GetVersionResponse)
    get_version_award = Rpc(pb.GetVersionAwardRequest, pb.GetVersionAwardResponse)
    get_version_with_seed = Rpc(pb.GetVersionWithSeedRequest, pb.GetVersionWithSeedResponse)
    retire_version = Rpc(pb.RetireVersionRequest, pb.RetireVersionResponse)
    reveal_seed = Rpc(pb.RevealSeedRequest, pb.RevealSeedResponse)
    update_blacklist = Rpc(pb.UpdateBlacklistRequest, pb.UpdateBlacklistResponse)
    list_blacklist_entries = Listing(pb.ListBlacklistEntriesRequest, pb.BlacklistEntry)
    batch_roll = Rpc(pb.BatchRollRequest, pb.BatchRollResponse)
    adjust_budget = Rpc(pb.AdjustBudgetRequest, pb.AdjustBudgetResponse)
    list_strategies = Listing(pb.ListStrategiesRequest, pb.Strategy)
    put_stock = Rpc(pb.PutStockRequest, pb.PutStockResponse)
    get_stock = Rpc(pb.GetStockRequest, pb.GetStockResponse)
    list_stocks = Listing(pb.ListStocksRequest, pb.Stock)
    reserve_stock = Rpc(pb.ReserveStockRequest, pb.ReserveStockResponse)
    return_stock = Rpc(pb.ReturnStockRequest, pb.ReturnStockResponse)
