"""Masks as runs of pixels, and their geometry, for both verifiers."""
