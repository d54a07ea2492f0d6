"""What every stage shares: records, pairs, labels, hard rules and the truth."""
