"""The ledger: Grant, Spend, Refund and Reclaim, and reading balances and entries.

1. `rpc` parses the request into a command. The service's `events` makes the same command from an event.
2. `posting` applies it in one transaction, which writes the entry, the balance and an EntryPosted event.
"""
