"""What every rule of this step returns."""

from collections.abc import Sequence
from typing import NamedTuple

from realitybench.shapes.regions.region import Region

FULL_CREDIT = 0.99  # what passes, where a rule has no test of its own


class Finding(NamedTuple):
    credit: float
    passed: bool
    expected: str
    observed: str
    regions: Sequence[Region] = ()
