"""The web suite: a browser treats a model-written app as real users do."""
