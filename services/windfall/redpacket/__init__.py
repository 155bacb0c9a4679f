"""Red packets: a sender's credit, cut into shares that a crowd races for."""
