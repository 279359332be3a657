"""Chromium, the loopback server that is all it can reach, and the simulated user."""
