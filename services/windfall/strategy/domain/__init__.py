"""How a draw is decided. Nothing here does I/O, so the service, `simulate` and `verify` run the same code.

Start at `decide`, which decides one draw. `planning` builds the plan that it follows.
"""
