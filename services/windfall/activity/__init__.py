"""Raffles as users meet them: windows, quota, SKUs and draws."""
