"""A run: its folder, asking the model, and grading what the folder holds."""
