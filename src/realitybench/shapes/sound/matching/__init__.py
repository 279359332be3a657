"""Hold what was seen against a task. Lengths here are in pixels of the image as it was given."""
