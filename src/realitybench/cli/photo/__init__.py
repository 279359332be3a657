"""The photo suite's own commands."""
