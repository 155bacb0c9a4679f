"""Lotteries, which are drawn once entries have closed. `raffle/domain/lottery.py` has the rule of the draw.

1. `put_lottery` stores a definition, with a secret seed and a copy of each award.
2. `entering` records an entry as a SKU order, whose price `sku_orders/saga.py` spends, and `tickets` adds
   its tickets. `importing` gives tickets to an operator's list.
3. `closing` shuts the fence in every user database, and then stores the digest of the entrants. An entry that
   was still being paid for meets the fence, and is refunded.
4. `drawing` stores the winners of some tiers, with a LotteryWon for each, from which award makes a win.
5. `replacing` gives an absent winner's prize to the next entrant, and has the award service void their win.

`cancelling` shuts the fences too, and refunds each entry. `workers` closes and draws at the set times, and
finishes what a crash left. `rpc` has the RPCs that write, and `reading` those that don't.
"""
