"""What `verify` returns: plain data, which does not keep the image alive."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, get_args

from realitybench.core.errors import InputError, suggest

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from realitybench.shapes.rules.scores import Scores

Rules = Literal["published", "sound"]
RULES: tuple[Rules, ...] = get_args(Rules)


def check_rules(rules: str) -> None:
    if rules not in RULES:
        raise InputError(f"unknown rules {rules!r}; {suggest(str(rules), RULES)}")


@dataclass(frozen=True)
class Region:
    """Connected pixels that the verifier took for an object, or for several that touch."""

    colour: str | None  # None for a silhouette, cut out whatever its colour, or a colourless mark
    box: tuple[int, int, int, int]  # x0, y0, x1, y1, ends included
    centroid: tuple[float, float]
    area: int
    holes: int
    shape_scores: dict[str, float]  # circle, square and triangle, each from 0 to 1
    _runs: "NDArray[np.int64]" = field(repr=False, compare=False)

    def mask(self) -> "NDArray[np.bool_]":
        """The region's pixels within its box."""
        from realitybench.shapes.pixels.outlines import paint

        x0, y0, x1, y1 = self.box
        return paint(self._runs, x0, y0, x1 - x0 + 1, y1 - y0 + 1)


@dataclass(frozen=True)
class Constraint:
    """One thing that the task asks, and what the picture showed."""

    name: str  # a criterion or other relation or layout type; "extras", "forbidden", "background"
    groups: tuple[str, ...]  # the ids of the groups that it is about
    passed: bool
    credit: float  # from 0 to 1; it can be high on a fail, and under 1 on a pass
    expected: str
    observed: str  # a score or limit that the prompt does not state comes last, in [brackets]
    regions: tuple[Region, ...]

    @property
    def decisive(self) -> bool:
        """Whether the verdict depends on it. The two others are only reported."""
        return self.name not in ("color_attribute", "color_shape_binding")


@dataclass(frozen=True)
class Verdict:
    """What `verify` gives."""

    passed: bool  # the strict verdict, of which accuracy is the mean
    constraints: tuple[Constraint, ...]
    _scores: "Scores" = field(repr=False)
    rules: Rules = "published"  # which rules gave it

    @property
    def failures(self) -> list[Constraint]:
        """The constraints that failed and on which the verdict depends."""
        return [c for c in self.constraints if c.decisive and not c.passed]

    @property
    def dense(self) -> float:
        """Partial credit from 0 to 1. Wrong pictures earn much of it: it is not an accuracy."""
        return self._scores.dense

    @property
    def training_reward(self) -> float:
        """The dense score, scaled down for each kind of fault."""
        return self._scores.training_reward

    def reward(self, mode: str = "default") -> float:
        """The score in one of VVRBench's modes.

        `default` is the dense score. `gated` and `soft_gate` scale it down for wrong counts,
        extras, relations and forbidden colours. `sparse` is the dense score if all holds, and else
        0.
        """
        return self._scores.reward(mode)
