"""The client's methods for RebateService."""

from windfall.api.rebate.v1 import rebate_pb2 as pb
from windfall.client.stub import Listing, Rpc, Stub
from windfall.client.transport import Mode


class Rebate(Stub[Mode]):
    check_in = Rpc(pb.CheckInRequest, pb.CheckInResponse)
    get_check_in = Rpc(pb.GetCheckInRequest, pb.GetCheckInResponse)
    make_up_check_in = Rpc(pb.MakeUpCheckInRequest, pb.MakeUpCheckInResponse)
    get_check_in_calendar = Rpc(pb.GetCheckInCalendarRequest, pb.GetCheckInCalendarResponse)
    list_tasks = Listing(pb.ListTasksRequest, pb.TaskProgress)
    report_behavior = Rpc(pb.ReportBehaviorRequest, pb.ReportBehaviorResponse)
    list_rebate_orders = Listing(pb.ListRebateOrdersRequest, pb.RebateOrder)
    put_rebate = Rpc(pb.PutRebateRequest, pb.PutRebateResponse)
    get_rebate = Rpc(pb.GetRebateRequest, pb.GetRebateResponse)
    reverse_behavior = Rpc(pb.ReverseBehaviorRequest, pb.ReverseBehaviorResponse)
    adjust_budget = Rpc(pb.AdjustBudgetRequest, pb.AdjustBudgetResponse)
    list_rebates = Listing(pb.ListRebatesRequest, pb.Rebate)
    close_rebates = Rpc(pb.CloseRebatesRequest, pb.CloseRebatesResponse)
