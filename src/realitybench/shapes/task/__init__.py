"""The task format: what a picture must show, and which descriptions of that are valid."""
