"""Tasks to train on, made from a seed, so that the twelve of web:v1 stay a test."""
