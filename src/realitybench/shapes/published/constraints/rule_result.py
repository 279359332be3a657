"""What every rule of this step returns."""

from collections.abc import Sequence
from typing import NamedTuple

from realitybench.shapes.published.regions.region import Component


class RuleResult(NamedTuple):
    credit: float
    passed: bool
    expected: str
    observed: str
    regions: Sequence[Component] = ()
