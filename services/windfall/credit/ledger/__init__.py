"""The ledger: Grant, Spend, Refund and Reclaim, and reading balances and entries.

1. `rpc` parses the request into a command. The service's `events` makes the same command from an event.
2. `posting`, `refunding` or `reclaiming` applies it in one transaction.
3. `entries` writes the entry, the balance and an EntryPosted event.
4. `shortfalls` keeps what a Reclaim could not take, and pays it from credit that arrives later.
5. `lots` keeps the credit that expires, which `lot_reader` reads. `expiring` is the worker for accounts
   that nobody touches, and `balances` leaves out what that has yet to reach.
6. `history` gives each entry its reason in words, from `domain/wording` and the service that caused it.
"""
