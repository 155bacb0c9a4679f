"""SKUs, which are bundles of draws. Exchange sells one for credit, and GrantDraws gives one away.

1. `rpc.exchange` or `rpc.grant_draws` parses the request, and `saga.place_order` runs the steps.
2. `steps.record_orders` records the order, if `sale` allows it. In a rush, `gate` first holds back the
   buyers who would find the SKU sold out.
3. `stock.reserve_stock` takes a unit of stock, if the SKU is limited.
4. `saga` calls the credit service's Spend, if the order has a price.
5. `steps.add_quota` adds the draws to the user's quota and completes the order, in one transaction.

If the stock or the credit is refused, the saga compensates: `steps.start_cancelling`, `stock.release_stock`,
the credit service's Refund, and `steps.finish_cancelling`. `recovery` resumes an order that was left part of
the way through. `revoke` takes back a completed grant, `refund` undoes what is left of an exchange, and
`listings` shows the SKUs to a user.
"""
