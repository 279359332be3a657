"""Play a generated app's scenarios and schedules against a page, and tell what went wrong."""
