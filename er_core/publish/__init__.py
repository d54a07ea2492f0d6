"""The outputs of a run: stable entity ids, golden records and exported tables."""
