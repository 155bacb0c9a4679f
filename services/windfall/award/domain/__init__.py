"""The states of a win and the rules for changing them, with no I/O and no protobuf."""
