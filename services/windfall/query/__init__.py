"""The query service, which is the read side: search, totals, the live feed of wins, and two web pages."""
