"""Ending a campaign.

1. `rpc.end_campaign` parses the request.
2. `saga.record_endings` closes the activities, items and lotteries, and records the ending, in one commit.
3. `saga.close_rains_and_rebates` has the red packet and rebate services close theirs.
4. If draws are to be refunded, `unused` finds the exchanges, and `skus/refund.py` refunds each.
5. The recovery worker finishes the ending. It repeats step 4, for exchanges that were under way at step 2.
"""
