"""Step 1: from pixels to a mask of each colour."""
