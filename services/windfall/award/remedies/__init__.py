"""What an operator does when a draw's result won't do: void its win, or give an award by hand.

1. `rpc.py` serves VoidWin and GrantAward, and CancelRedemption, which voids a purchase's wins.
2. `voiding.py` voids the win in one transaction, and then takes back the credit that it paid.
   `delivery/restocking.py` puts its unit back in stock. A recovery worker finishes either.
3. `granting.py` records a win that has no draw.
"""
