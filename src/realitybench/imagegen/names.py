"""The names of an image's scores, and of a run's metrics."""

CAPABILITY, PREFERENCE, OVERALL = "capability", "preference", "overall"

# An image has these only where they hold.
BLACK, BY_FALLBACK = "black_images", "decided_by_fallback"
IS_NEW = "newer_than_preference"
