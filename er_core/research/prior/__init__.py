"""Training the prior of the similarity matcher."""
