"""Benchmarks, the papers' experiments, and training the prior. No run of a user's needs them."""
