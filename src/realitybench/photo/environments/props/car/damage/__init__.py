"""What can be wrong with a car."""
