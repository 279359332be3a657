"""Draft a task file from an OpenAPI document."""
