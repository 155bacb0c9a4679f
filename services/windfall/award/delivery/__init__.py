"""Getting each prize to its winner.

`kind.py` defines what a kind of delivery provides, and `registry.py` lists the kinds. Each kind is a module
with the name of its field in the `terms` oneof of the Award proto. `code.py` keeps its codes with
`code_pool.py`, and `webhook.py` makes its calls with `webhook_request.py`.

1. The kind's `normalise_award` checks an award when an operator puts it.
2. The kind's `start` gives a win its first state when the win is recorded.
3. The kind's `workers` deliver or expire the wins that are due.
4. `rpc.py` lets a caller claim, ship, retry or compensate a win, and `actions.py` applies each request once.

`holding.py` and `releasing.py` stop and resume the deliveries of a frozen user. `restocking.py` puts back the
unit of a win that has expired or been voided.
"""
