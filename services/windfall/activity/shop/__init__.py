"""The shop. A redemption is a SKU order whose last step makes wins in place of draws.

1. `rpc.redeem` parses the request, and `catalog` reads the item and its stock. If that is gone, the request
   is refused with no write.
2. `steps.record_redemptions` records the order, if the item allows it.
3. `sku_orders/saga.py` reserves the stock and any codes, and spends the price, or else compensates.
4. `steps.complete_redemptions` writes an ItemRedeemed for each unit, which the award service makes a win.

If a win is voided with restock, or can't be delivered, the award service calls `rpc.return_item`. `put_item`
stores a definition, and `listings` shows the items to a user.
"""
