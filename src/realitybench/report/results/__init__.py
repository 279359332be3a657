"""Stored runs, read and ranked."""
