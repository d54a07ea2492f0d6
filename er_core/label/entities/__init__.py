"""Seeing entities and correcting them, for the commands, the page and Python."""
