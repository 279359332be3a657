"""Step 4: a credit from 0 to 1, and a pass or fail, for each thing that the task asks."""
