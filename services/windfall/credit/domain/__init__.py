"""The rules of accounts and their entries. No I/O and no protobuf."""
