"""An append-only ledger, with a balance per user and unit."""
