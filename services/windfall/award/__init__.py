"""The award service: what can be won, the permanent record of each win, and its delivery."""
