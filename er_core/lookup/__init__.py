"""Look up new records in a published result, by the fit that is stored with it."""
