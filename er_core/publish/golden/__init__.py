"""Golden records: one row for each entity, made of its records' best values."""
