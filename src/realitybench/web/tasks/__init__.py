"""The task format, and the checks that a task has. The tasks of `web:v1` are in v1/."""
