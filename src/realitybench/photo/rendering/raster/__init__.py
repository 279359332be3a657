"""Surfaces and sunlight at every pixel, with the rest of the light that Cycles traces at fewer."""
