"""The photo suite's own flags."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated


@dataclass(frozen=True)
class Options:
    environment: Annotated[list[str] | None, "Keep only this environment. Can be repeated."] = None
    rules: Annotated[Path | None, "A rule file to judge by, or 'stored' for the set's own."] = None
    briefs: Annotated[Path | None, "Score a set's keys by these briefs: a file or a folder."] = None
    tape: Annotated[bool, "The set is real tape photos; by default, the original's."] = False
    column: Annotated[list[str] | None, "With --tape, a column's other name: OURS=THEIRS."] = None
