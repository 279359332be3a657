"""A model reviews photos that have no truth."""
