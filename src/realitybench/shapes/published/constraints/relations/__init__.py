"""Relations between groups: one file per kind, `void.py` for when none applies, and `judge.py`."""
