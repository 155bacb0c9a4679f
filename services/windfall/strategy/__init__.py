"""Odds and rules for raffles: immutable versions, verifiable rolls, stock and blacklists."""
