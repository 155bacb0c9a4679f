"""What a grant, an exchange, a redemption and a lottery's entry share. Each is a SKU order, with one saga.

1. `skus`, `shop` or `lottery` records the order. In a rush, `gate` first holds back the buyers who would
   find it sold out.
2. `saga` holds its `stock`, and has the credit service spend its `prices`.
3. The feature's last step adds the draws, the wins or the tickets, and completes the order.

If the stock or the credit is refused, the saga compensates: `steps.start_cancelling`, `stock.release_stock`,
the credit service's Refund, and `steps.finish_cancelling`. `recovery` resumes an order that was left part of
the way through. `refunds` gives back the price of what is taken from a completed order.
"""
