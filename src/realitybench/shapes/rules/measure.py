"""What a rule returns."""

from typing import NamedTuple

X, Y = 0, 1
FULL_CREDIT = 0.99  # what passes, where a rule has no test of its own


class Measure(NamedTuple):
    credit: float
    passed: bool
    observed: str

    def opposite(self) -> "Measure":
        return Measure(1 - self.credit, not self.passed, self.observed)
