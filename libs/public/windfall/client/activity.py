"""The client's methods for ActivityService."""

from windfall.api.activity.v1 import activity_pb2 as pb
from windfall.client.stub import Listing, Rpc, Stub
from windfall.client.transport import Mode


class Activity(Stub[Mode]):
    draw = Rpc(pb.DrawRequest, pb.DrawResponse)
    batch_draw = Rpc(pb.BatchDrawRequest, pb.BatchDrawResponse)
    grant_draws = Rpc(pb.GrantDrawsRequest, pb.GrantDrawsResponse)
    exchange = Rpc(pb.ExchangeRequest, pb.ExchangeResponse)
    get_quota = Rpc(pb.GetQuotaRequest, pb.GetQuotaResponse)
    list_prizes = Rpc(pb.ListPrizesRequest, pb.ListPrizesResponse)
    get_draw = Rpc(pb.GetDrawRequest, pb.GetDrawResponse)
    list_draws = Listing(pb.ListDrawsRequest, pb.DrawRecord)
    list_skus = Listing(pb.ListSkusRequest, pb.SkuListing)
    get_sku = Rpc(pb.GetSkuRequest, pb.GetSkuResponse)
    put_activity = Rpc(pb.PutActivityRequest, pb.PutActivityResponse)
    get_activity = Rpc(pb.GetActivityRequest, pb.GetActivityResponse)
    list_activities = Listing(pb.ListActivitiesRequest, pb.Activity)
    pause_activity = Rpc(pb.PauseActivityRequest, pb.PauseActivityResponse)
    resume_activity = Rpc(pb.ResumeActivityRequest, pb.ResumeActivityResponse)
    count_draws = Rpc(pb.CountDrawsRequest, pb.CountDrawsResponse)
    drain_version = Rpc(pb.DrainVersionRequest, pb.DrainVersionResponse)
    get_drawn_versions = Rpc(pb.GetDrawnVersionsRequest, pb.GetDrawnVersionsResponse)
    list_quotas = Listing(pb.ListQuotasRequest, pb.ActivityQuota)
    revoke_draws = Rpc(pb.RevokeDrawsRequest, pb.RevokeDrawsResponse)
    list_sku_orders = Listing(pb.ListSkuOrdersRequest, pb.SkuOrder)
    end_campaign = Rpc(pb.EndCampaignRequest, pb.EndCampaignResponse)
    refund_exchange = Rpc(pb.RefundExchangeRequest, pb.RefundExchangeResponse)
    redeem = Rpc(pb.RedeemRequest, pb.RedeemResponse)
    list_items = Listing(pb.ListItemsRequest, pb.ItemListing)
    list_redemptions = Listing(pb.ListRedemptionsRequest, pb.Redemption)
    put_item = Rpc(pb.PutItemRequest, pb.PutItemResponse)
    get_item = Rpc(pb.GetItemRequest, pb.GetItemResponse)
    return_item = Rpc(pb.ReturnItemRequest, pb.ReturnItemResponse)
