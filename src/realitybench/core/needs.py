"""What a suite tells `realitybench doctor` that it needs."""

import sys
from dataclasses import dataclass
from pathlib import Path

from realitybench.core.extras import typed


@dataclass(frozen=True)
class Need:
    name: str
    purpose: str  # follows "needed"
    required: bool  # whether nothing can be graded without it
    found: str | None = None  # its version or place
    problem: str | None = None  # where it is there, and does not work
    command: str | None = None  # that gets it, unless it is found


def our_command() -> str:
    script = Path(sys.executable).with_name("realitybench")
    return typed(str(script)) if script.exists() else f"{typed(sys.executable)} -m realitybench"
