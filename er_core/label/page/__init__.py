"""The page on which a person answers questions. Its files, in `static/`, need no network and no build step."""
