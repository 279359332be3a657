"""Sets of photos: how they are generated, stored and read."""
