"""The suite's static pages."""
