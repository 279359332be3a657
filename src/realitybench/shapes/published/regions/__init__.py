"""Step 2: from masks to regions, and what each region looks like."""
