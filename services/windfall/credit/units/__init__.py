"""Units that campaigns declare, and each unit's rules of expiry.

1. `rpc` stores a unit, with a copy of its rules.
2. `rules` keeps all those copies in memory, for the ledger's writes.
"""
