"""An activity's totals, for a whole period or by hour or day.

1. `rpc.py` serves GetTotals.
2. `count.py` has the index group the records, and adds the groups up with `domain/totals.py`.
3. `messages.py` turns the totals into a proto message.
"""
