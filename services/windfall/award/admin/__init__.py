"""The RPCs that define and read awards, all in `rpc.py`."""
