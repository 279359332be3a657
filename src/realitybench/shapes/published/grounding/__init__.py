"""Step 3: which regions stand for each group of the task, and how many objects they are."""
