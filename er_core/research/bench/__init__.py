"""Benchmarks of accuracy and cost, on labelled tasks that the user supplies."""
