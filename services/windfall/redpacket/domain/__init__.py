"""The rules of red packets. No I/O and no protobuf."""
