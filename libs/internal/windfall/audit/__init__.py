"""The audit's parts. Each service turns its records into facts, and the facts must add up."""

from windfall.audit.facts import Check, Fact, row_name

__all__ = ["Check", "Fact", "row_name"]
