"""`realitybench demo`: baselines of different quality, really graded by each suite."""
