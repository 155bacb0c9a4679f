"""Driving a suite from outside, for the tests, the benchmark and the fault run alike."""
