"""A car repair shop."""
