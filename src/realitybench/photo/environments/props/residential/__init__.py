"""A house and its surroundings."""
