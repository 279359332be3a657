"""Rows, rewards and the server for trainers. `realitybench.rewards` is their face."""
