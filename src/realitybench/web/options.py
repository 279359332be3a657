"""The web suite has no flags of its own, and `--help` learns that without loading it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Options:
    pass
