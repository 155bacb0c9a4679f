"""Reversing a reported behaviour, as after a refund.

1. `rpc` checks the request. `messages` makes the replies.
2. `reverse_behavior` records the reversal, and a takeback for each reward that it reduces.
3. `takeback` asks credit, activity or award to take the reward back, and records what was recovered.
4. `recovery` repeats step 3 for a takeback that a crash or an outage left unsettled.
5. `shortfalls` asks credit what has been paid since, whenever a takeback with a shortfall is shown.
"""
