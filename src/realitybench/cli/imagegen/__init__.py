"""The imagegen suite's own commands."""
