"""Searching the records of every shard.

1. `events.py`, in the package above, turns each event into a record, and stores it in the index (`index/`).
2. `rpc.py` serves SearchRecords and ListUserPackets from the index, a page at a time. `rains.py` adds
   a funder's rains to the second.
3. `messages.py` turns each record into a proto message.
"""
