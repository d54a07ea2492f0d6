"""What a run hands over: stable entity ids, golden records and exported tables."""
