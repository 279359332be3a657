"""Every model on every suite, from one file."""
