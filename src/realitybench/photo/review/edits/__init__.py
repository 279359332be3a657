"""A person's edits to review.csv: telling them from a spreadsheet's doing, and keeping them."""
