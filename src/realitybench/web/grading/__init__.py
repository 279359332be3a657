"""Grade a page: the scenarios that are played on it, and the scores that they come to."""
