"""The RPCs that configure rebates.

1. `rpc` handles PutRebate, GetRebate, ListRebates and CloseRebates.
2. `put_rebate` checks a definition, stores it, and updates its behaviour's index of open rules.
3. `close_rebates` closes those of a campaign that is being ended.
"""
