"""The check-in calendar: `rpc` reads a user's days, and `messages` makes the reply."""
