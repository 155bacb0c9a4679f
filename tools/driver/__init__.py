"""Drives a suite from outside. The tests, the benchmark and the fault run share it."""
