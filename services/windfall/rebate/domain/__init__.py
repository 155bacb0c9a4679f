"""The rules of rebates, with no I/O."""
