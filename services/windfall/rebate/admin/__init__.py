"""The RPCs that configure rebates.

1. `rpc` handles PutRebate, GetRebate, ListRebates and CloseRebates.
2. `checks` checks a definition, and fills in its defaults.
3. `put_rebate` stores it with copies of its awards, and updates its behaviour's index of open rules.
4. `close_rebates` closes those of a campaign that is being ended.
"""
