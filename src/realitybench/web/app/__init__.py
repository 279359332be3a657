"""Grade a team's real app: at its own origin, behind its login, beside its other servers."""
