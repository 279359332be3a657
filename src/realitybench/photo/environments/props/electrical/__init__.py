"""A house's electrical service."""
