"""From the credits of the constraints to the strict verdict, the dense score and the rewards."""

import math
from dataclasses import dataclass

from realitybench.core.errors import InputError, suggest
from realitybench.shapes.rules.measure import FULL_CREDIT, clip, mean
from realitybench.shapes.rules.verdict import Constraint, Region
from realitybench.shapes.task.vocabulary import RELATIONS

REWARD_MODES = ("default", "gated", "soft_gate", "sparse")


@dataclass(frozen=True)
class GroupScores:
    count: Constraint
    shape: Constraint
    layout: Constraint | None
    chosen: tuple[Region, ...]
    shape_score: float  # of the chosen regions, also in a solo task
    shape_in_any_colour: float  # NaN unless the verdict was made for its details
    binding_holds: bool
    uniform: bool

    @property
    def layout_credit(self) -> float:
        return self.layout.credit if self.layout else 1.0

    @property
    def credit(self) -> float:
        return 0.45 * self.count.credit + 0.20 * self.shape_score + 0.20 * self.layout_credit + 0.15


class Scores:
    def __init__(
        self, groups: dict[str, GroupScores], constraints: list[Constraint], objects_requested: int
    ) -> None:
        relations = [c for c in constraints if c.name in RELATIONS]
        (extras,) = (c for c in constraints if c.name == "extras")
        forbidden = [c for c in constraints if c.name == "forbidden"]
        background = next((c for c in constraints if c.name == "background"), None)
        self.has_relations, self.extras_credit = bool(relations), extras.credit
        self.groups = groups
        self.count = mean(group.count.credit for group in groups.values())
        self.shape = mean(group.shape_score for group in groups.values())
        self.layout = mean(group.layout_credit for group in groups.values())
        self.relation = mean((relation.credit for relation in relations), empty=1.0)
        self.relations_passed = mean((relation.passed for relation in relations), empty=1.0)
        self.extras = len(extras.regions)
        self.forbidden = mean((entry.credit for entry in forbidden), empty=1.0)
        self.violations = sum(not entry.passed for entry in forbidden)
        self.background = background.credit if background else 1.0

        self.dense = (
            0.55 * mean(group.credit for group in groups.values())
            + (0.15 * self.relation if relations else 0.0)
            + 0.15 * self.forbidden
            + 0.10 * extras.credit
            + 0.05 * self.background
        ) / (1.0 if relations else 0.85)
        self.gates = {
            "count": 0.10 + 0.90 * self.count,
            "extra": max(0.0, 1 - self.extras / max(1, objects_requested)),
            "relation": 0.25 + 0.75 * self.relation,
            "forbidden": self.forbidden,
        }
        shapes_pass = all(group.shape.passed for group in groups.values())
        clean = [self.forbidden >= FULL_CREDIT, extras.passed, not background or background.passed]
        self.sparse_checks = [
            self.count >= FULL_CREDIT,
            shapes_pass,
            self.layout >= FULL_CREDIT,
            self.relations_passed >= FULL_CREDIT,
            *clean,
        ]
        self.strict = (
            all(g.count.passed and g.layout_credit >= FULL_CREDIT for g in groups.values())
            and shapes_pass
            and all(relation.passed for relation in relations)
            and all(clean)
        )

    def reward(self, mode: str) -> float:
        if mode not in REWARD_MODES:
            raise InputError(f"unknown reward mode {mode!r}; {suggest(mode, REWARD_MODES)}")
        if mode == "sparse":
            return self.dense if all(self.sparse_checks) else 0.0
        return self.dense if mode == "default" else math.prod(self.gates.values(), start=self.dense)

    @property
    def training_gates(self) -> dict[str, float]:
        """Gentler than the gated mode, so that a poor picture still gives a gradient."""
        return {
            "count": 0.40 + 0.60 * self.count,
            "shape": 0.40 + 0.60 * self.shape,
            "relation": 0.50 + 0.50 * self.relation,
            "extra": 1 / (1 + 0.20 * self.extras),
            "forbidden": self.forbidden,
        }

    @property
    def training_reward(self) -> float:
        return clip(self.dense * math.prod(self.training_gates.values()))
