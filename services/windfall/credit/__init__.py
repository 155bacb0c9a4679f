"""The credit service: an append-only ledger with a balance for each user and unit, and budgets."""
