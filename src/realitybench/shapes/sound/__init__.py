"""The sound rules: `detection` reads a picture without its task, and `matching` compares them."""
