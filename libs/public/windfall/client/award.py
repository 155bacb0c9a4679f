"""The client's methods for AwardService."""

from windfall.api.award.v1 import award_pb2 as pb
from windfall.client.stub import Listing, Rpc, Stub
from windfall.client.transport import Mode


class Award(Stub[Mode]):
    put_award = Rpc(pb.PutAwardRequest, pb.PutAwardResponse)
    get_award = Rpc(pb.GetAwardRequest, pb.GetAwardResponse)
    list_wins = Listing(pb.ListWinsRequest, pb.Win)
    get_win = Rpc(pb.GetWinRequest, pb.GetWinResponse)
    list_deliveries = Listing(pb.ListDeliveriesRequest, pb.Win)
    add_codes = Rpc(pb.AddCodesRequest, pb.AddCodesResponse)
    withdraw_codes = Rpc(pb.WithdrawCodesRequest, pb.WithdrawCodesResponse)
    get_code_pool = Rpc(pb.GetCodePoolRequest, pb.GetCodePoolResponse)
    claim_win = Rpc(pb.ClaimWinRequest, pb.ClaimWinResponse)
    ship_win = Rpc(pb.ShipWinRequest, pb.ShipWinResponse)
    retry_delivery = Rpc(pb.RetryDeliveryRequest, pb.RetryDeliveryResponse)
    compensate_win = Rpc(pb.CompensateWinRequest, pb.CompensateWinResponse)
    list_awards = Listing(pb.ListAwardsRequest, pb.Award)
    void_win = Rpc(pb.VoidWinRequest, pb.VoidWinResponse)
    grant_award = Rpc(pb.GrantAwardRequest, pb.GrantAwardResponse)
    cancel_redemption = Rpc(pb.CancelRedemptionRequest, pb.CancelRedemptionResponse)
    reserve_codes = Rpc(pb.ReserveCodesRequest, pb.ReserveCodesResponse)
    count_free_codes = Rpc(pb.CountFreeCodesRequest, pb.CountFreeCodesResponse)
