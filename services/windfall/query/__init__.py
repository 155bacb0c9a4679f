"""The read side: search and totals across shards, live winners, and two pages."""
