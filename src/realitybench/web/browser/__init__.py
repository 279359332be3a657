"""Chromium, the loopback server that is all it can reach, and a tab that a page cannot harm."""
