"""The shapes suite's own commands."""
