"""Showing a version's odds (GetOdds).

1. `rpc` loads the version and its stock and, if asked, gets the counts of past draws from activity.
2. `messages` works out the declared odds, the odds with today's stock, and the observed odds.
"""
