"""The shapes suite's own flags."""

from dataclasses import dataclass
from typing import Annotated

from realitybench.shapes.verdict import Rules, check_rules


@dataclass(frozen=True)
class Options:
    rules: Annotated[
        Rules, "VVRBench's published rules, or sound ones that judge as a careful person would."
    ] = "published"

    def __post_init__(self) -> None:
        check_rules(self.rules)
