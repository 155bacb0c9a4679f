"""The fault run: a seeded workload on the real stack, with faults injected and the outcome audited."""
