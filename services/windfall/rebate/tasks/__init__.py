"""Tasks: rebates that pay when a user's behaviours in a period reach a goal.

1. `steps` counts each order towards its tasks as it is recorded, and takes that back when it is reversed.
2. `rpc` shows the progress.
"""
