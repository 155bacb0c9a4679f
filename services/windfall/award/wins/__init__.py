"""Recording wins, and reading them.

1. `events.py`, in the package above, turns the event of a draw, a redemption, a rebate or a lottery into
   a `Win`.
2. `record.py` stores it once, in the state that its kind's module in `delivery/` chooses. For a credit
   win, the same transaction writes the CreditAwarded event, which the credit service pays.
3. `rpc.py` serves GetWin and ListWins, and `showing.py` decides what each caller may see.
"""
