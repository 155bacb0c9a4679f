"""Earning rewards, by CheckIn or ReportBehavior.

1. `rpc` checks the request. `messages` makes the replies and events.
2. `lookup` reads the behaviour's open rules, which `parsing` makes of the stored rebates.
3. `check_in` or `report_behavior` decides whether the request is new or a replay.
4. `orders` records the order, its rewards and their events, after `limits` applies caps and budgets.
5. `delivery` asks credit or activity to grant each reward, and records the result. An award needs no call.
6. `recovery` repeats step 5 for a reward that a crash or an outage left pending.
"""
