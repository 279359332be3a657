"""The scenarios that serve all tasks. Each visits the page and gives verdicts on checks."""
