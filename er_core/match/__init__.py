"""The matchers, which score candidate pairs, and the active learning that improves them."""
