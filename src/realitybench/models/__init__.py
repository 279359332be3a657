"""The ways to reach a model: one file for each, and the pieces that they share."""
