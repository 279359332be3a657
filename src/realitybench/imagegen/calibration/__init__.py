"""Measure judges on images whose truth is known, and propose a routing."""
