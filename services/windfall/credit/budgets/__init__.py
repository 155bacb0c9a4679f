"""Budgets, which limit what a campaign pays as credit prizes and rebates.

1. `rpc.put_budget` sets the total, and `pool` tells the holders: the strategy and rebate services.
2. Each holder spends its allowance in its own transactions, so a payment does not wait for this service.
3. A holder whose allowance runs out calls `rpc.refill_budget`.
"""
