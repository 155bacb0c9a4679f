"""The rules of activities, quota and orders. No I/O and no protobuf."""
