"""The RPCs that configure rebates.

1. `rpc` handles PutRebate and GetRebate, and the AdjustBudget call that credit makes.
2. `put_rebate` checks a definition, stores it, and updates its behaviour's index of open rules.
"""
