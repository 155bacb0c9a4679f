"""The operator's RPCs, which define rains.

1. `rpc` handles PutRain, GetRain, ListRains, FindFundedRains and CloseRains.
2. `put_rain` checks a definition, stores it with a funding row, and starts `rains.saga`.
"""
