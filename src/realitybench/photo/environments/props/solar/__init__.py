"""A solar array, and the tools that measure it."""
