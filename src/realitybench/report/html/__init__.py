"""The page: its plots, items, images and templates."""
