"""The built-in tasks, one folder each: `task.toml`, and `page.html` for the self-check."""
