"""The benchmark: throughput, latency and memory on the real stack, compared with baselines."""
