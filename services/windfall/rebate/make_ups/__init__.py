"""Making up a missed check-in, which is a saga.

1. `rpc` checks the request.
2. `record` claims the day for one make-up, and counts that against the limit.
3. `saga` has the credit service take the price. Only its refusal ends the saga early.
4. `finish` records the day's order and joins the streaks or, after a refusal, frees the day and the limit.
5. `saga.resume_make_ups` repeats steps 3 and 4 for a make-up that a crash or an outage left unfinished.
"""
