"""A run: asking the model, and grading its answers."""
