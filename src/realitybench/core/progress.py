"""How the library reports progress. This one shows nothing; the command line's draws bars."""


class Progress:
    """Called from many threads."""

    def start(self, stage: str, total: int, done: int = 0) -> None:
        pass

    def advance(self, stage: str, cost: float | None = None) -> None:
        """`cost` is all that has been spent so far."""
