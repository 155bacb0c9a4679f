"""Stock that several prizes, and the shop's items, share.

A shared stock is a row of the same table as a prize's own, and the prize's row points to it. Draws take
from it in `rolls`, and the activity service's orders through `reserve`.
"""
