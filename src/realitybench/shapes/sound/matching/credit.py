"""A constraint that holds has a credit of 1. One that fails has less, the further off it is."""

from realitybench.shapes.rules.measure import Measure

NEAR_MISS = 0.8  # the most that a failure can earn


def graded(passed: bool, nearness: float, observed: str) -> Measure:
    return Measure(1.0 if passed else NEAR_MISS * nearness, passed, observed)


def at_least(value: float, least: float, scale: float, observed: str) -> Measure:
    return graded(value >= least, nearness(least - value, scale), observed)


def nearness(shortfall: float, scale: float) -> float:
    """A half at a shortfall of `scale`, and never 0, so that every step closer is rewarded."""
    return scale / (scale + max(0.0, shortfall))
