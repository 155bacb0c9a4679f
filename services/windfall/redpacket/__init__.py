"""Red packets: a sender's credit, split into shares that a crowd races to grab."""
