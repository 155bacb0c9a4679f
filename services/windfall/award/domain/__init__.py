"""Wins, and how each kind is delivered. No I/O and no protobuf."""
