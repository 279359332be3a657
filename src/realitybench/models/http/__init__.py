"""What the routes over HTTP share: keys, errors and replies."""
