"""Draws. A Draw request makes one order of up to 100 draws, and a saga takes the order to its results.

1. `rpc.draw` parses the request, and `saga.DrawSaga` runs the three steps.
2. `steps.record_orders` takes the user's quota and records the order, in one transaction.
3. `steps.roll_orders` asks the strategy service what each draw has won.
4. `steps.record_results` stores the results with a DrawFinished event for each, in a second transaction.
5. `messages.draw_response` makes the reply. From the events, award records each win and credit pays it.

`recovery` resumes an order that was left between the two transactions. `cap` limits the draws of all users
together. `history` and `wheel` serve the reads.
"""
