"""The page on which a person answers questions. It is three static files, and needs no network and no build step."""
