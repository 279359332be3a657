"""The sound rules' dense score and training reward. Both are 1 for a pass, and only then."""

import math

from realitybench.shapes.rules.ramps import mean
from realitybench.shapes.rules.scores import GroupScores, Scores
from realitybench.shapes.rules.verdict import Constraint
from realitybench.shapes.sound.matching.credit import nearness

FAILED_REWARD = 0.9  # the most for a picture that fails, however long the task


class SoundScores(Scores):
    def __init__(
        self,
        groups: dict[str, GroupScores],
        relations: list[Constraint],
        extras: Constraint,
        forbidden: list[Constraint],
        background: Constraint | None,
        objects_requested: int,
        surplus: int,
    ) -> None:
        super().__init__(groups, relations, extras, forbidden, background, objects_requested)
        # Copies beyond a group's count are unwanted too, or filling the picture would pay.
        self._uncluttered = extras.credit * nearness(surplus, objects_requested)
        asked = [(0.5, mean(_group_credit(group) for group in groups.values()))]
        asked += [(0.25, self.relation)] * bool(relations)
        # An empty picture has nothing unwanted in it, and must not be paid for that.
        tidiness = mean([extras.credit, self.forbidden, self.background])
        asked += [(0.25, tidiness * self.count)]
        self.dense = sum(weight * credit for weight, credit in asked) / sum(w for w, _ in asked)

    @property
    def training_gates(self) -> dict[str, float]:
        """Every kind of fault has a gate, so none can be traded for credit elsewhere."""
        return {
            "count": 0.40 + 0.60 * self.count,
            "shape": 0.40 + 0.60 * self.shape,
            "layout": 0.50 + 0.50 * self.layout,
            "relation": 0.50 + 0.50 * self.relation,
            "extra": 0.10 + 0.90 * self._uncluttered,
            "forbidden": 0.25 + 0.75 * self.forbidden,
            "background": 0.50 + 0.50 * self.background,
            "verdict": 1.0 if self.strict else FAILED_REWARD,
        }

    @property
    def training_reward(self) -> float:
        return math.prod(self.training_gates.values(), start=self.dense)


def _group_credit(group: GroupScores) -> float:
    parts = [group.count.credit, group.count.credit, group.shape_score]
    return mean(parts + [group.layout_credit] * bool(group.layout))
