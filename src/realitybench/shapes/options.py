"""The shapes suite's own flags."""

from dataclasses import dataclass
from typing import Annotated

from realitybench.shapes.rules.verdict import Rules, check_rules


@dataclass(frozen=True)
class Options:
    rules: Annotated[
        Rules | None,
        "By default a run keeps its rules, vvr: sets get VVRBench's published ones, "
        "and all else the sound ones.",
    ] = None

    def __post_init__(self) -> None:
        if self.rules is not None:
            check_rules(self.rules)
