"""The photo suite: a vision model reviews photos of physical work."""
