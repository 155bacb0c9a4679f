"""SKUs, which are bundles of draws. Exchange sells one for credit, and GrantDraws gives one away.

1. `rpc.exchange` or `rpc.grant_draws` parses the request, and `ordering.place_order` reads the SKU.
2. `steps.record_orders` records the order, if `sale` allows it.
3. `sku_orders/saga.py` holds the stock and spends the price, or else compensates.
4. `steps.add_quota` adds the draws to the user's quota and completes the order, in one transaction.

`revoke` takes back a completed grant, `refund` undoes what is left of an exchange, and `listings` shows the
SKUs to a user.
"""
