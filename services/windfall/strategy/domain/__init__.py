"""How a draw is decided. Nothing here does I/O, so the same rules run in the service and offline."""
