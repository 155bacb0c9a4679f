"""The operator's RPCs, all in `rpc.py`: defining awards, and filling their pools of codes."""
