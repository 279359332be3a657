"""Estimated Preference: how often people would prefer a run's image to the field's."""
