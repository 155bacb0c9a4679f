"""Check-ins and reported behaviours, and the credit and draws that they earn."""
