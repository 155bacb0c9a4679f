"""Check-ins, tasks and reported behaviours, and the credit, draws and awards that they earn."""
