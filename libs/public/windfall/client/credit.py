"""The client's methods for CreditService."""

from windfall.api.credit.v1 import credit_pb2 as pb
from windfall.client.stub import Listing, Rpc, Stub
from windfall.client.transport import Mode


class Credit(Stub[Mode]):
    grant = Rpc(pb.GrantRequest, pb.GrantResponse)
    spend = Rpc(pb.SpendRequest, pb.SpendResponse)
    refund = Rpc(pb.RefundRequest, pb.RefundResponse)
    get_balance = Rpc(pb.GetBalanceRequest, pb.GetBalanceResponse)
    list_balances = Listing(pb.ListBalancesRequest, pb.Balance)
    list_entries = Listing(pb.ListEntriesRequest, pb.Entry)
    list_history = Listing(pb.ListHistoryRequest, pb.HistoryEntry)
    put_budget = Rpc(pb.PutBudgetRequest, pb.PutBudgetResponse)
    get_budget = Rpc(pb.GetBudgetRequest, pb.GetBudgetResponse)
    refill_budget = Rpc(pb.RefillBudgetRequest, pb.RefillBudgetResponse)
    get_budget_updates = Rpc(pb.GetBudgetUpdatesRequest, pb.GetBudgetUpdatesResponse)
    reclaim = Rpc(pb.ReclaimRequest, pb.ReclaimResponse)
    claw_back = Rpc(pb.ClawBackRequest, pb.ClawBackResponse)
    list_budgets = Listing(pb.ListBudgetsRequest, pb.Budget)
    freeze_users = Rpc(pb.FreezeUsersRequest, pb.FreezeUsersResponse)
    unfreeze_users = Rpc(pb.UnfreezeUsersRequest, pb.UnfreezeUsersResponse)
    list_frozen_users = Listing(pb.ListFrozenUsersRequest, pb.FrozenUser)
    erase_user = Rpc(pb.EraseUserRequest, pb.EraseUserResponse)
    put_unit = Rpc(pb.PutUnitRequest, pb.PutUnitResponse)
    get_unit = Rpc(pb.GetUnitRequest, pb.GetUnitResponse)
    list_units = Listing(pb.ListUnitsRequest, pb.Unit)
