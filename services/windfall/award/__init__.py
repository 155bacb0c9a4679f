"""What can be won, and the permanent record of each win."""
