"""The stages, which all three drivers run. They know nothing of the project folder or of who drives them."""
