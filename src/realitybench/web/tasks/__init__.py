"""The task format, and the checks that a task has. The tasks of `web:v1` are in v1/.

Each has `task.toml` as it was released, `corrections.toml` with the checks that have been added or
changed since, and its oracle in `page.html`.
"""
