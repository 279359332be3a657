"""A search for pictures that are wrong by construction, and that the rules pass all the same."""
