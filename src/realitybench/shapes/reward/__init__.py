"""The training reward, on whatever a trainer hands over. `realitybench.rewards` is its face."""
