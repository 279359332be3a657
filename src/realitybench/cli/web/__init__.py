"""The web suite's own commands."""
