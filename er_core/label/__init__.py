"""Labelling sessions: questions for a person, at a prompt, on a page, in a sheet or through a Python function."""
