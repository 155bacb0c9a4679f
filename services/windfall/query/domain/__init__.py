"""The read side's rules, with no I/O."""
