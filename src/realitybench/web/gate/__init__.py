"""Grade pages as a CI gate: one page or a manifest of many, with JUnit XML."""
