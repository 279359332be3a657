"""Detect the objects, assign them to the task's groups, and check each constraint."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from realitybench.shapes.rules.measure import Measure, mean
from realitybench.shapes.rules.scores import GroupScores, Scores
from realitybench.shapes.rules.verdict import Constraint, Region, Verdict
from realitybench.shapes.sound.matching import attributes, whole_image
from realitybench.shapes.sound.matching.assignment import Assigned, Assignment, assign_groups
from realitybench.shapes.sound.matching.credit import nearness
from realitybench.shapes.sound.matching.layouts import layout
from realitybench.shapes.sound.matching.objects import SceneObject, region_of_mark, without_outlines
from realitybench.shapes.sound.matching.relations import judge_relation
from realitybench.shapes.sound.residual.explanation import Explanation
from realitybench.shapes.task.model import Group, Layout, Relation, Task
from realitybench.shapes.task.phrases import describe, describe_count, describe_layout
from realitybench.shapes.task.vocabulary import LAYOUT_CRITERIA


def verify_pixels(rgb: NDArray[np.uint8], task: Task) -> Verdict:
    return _Evaluation(Explanation(rgb), task).verdict()


class _Evaluation:
    def __init__(self, explanation: Explanation, task: Task) -> None:
        self.explanation, self.task = explanation, task
        self.coloured = [SceneObject(blob, explanation.canvas) for blob in explanation.blobs]
        self.bodies = without_outlines(self.coloured, task)
        self.width, self.height = explanation.canvas.full_width, explanation.canvas.full_height
        self.constraints: list[Constraint] = []

    def verdict(self) -> Verdict:
        task, canvas = self.task, self.explanation.canvas
        assignment = assign_groups(task, self.bodies, self._merit)
        groups = {name: self._group(group, assignment[name]) for name, group in task.groups.items()}
        for r in task.relations:
            regions = (body.region for name in r.parties for body in assignment[name].bodies)
            self._add(r.type, r.parties, describe(r, task), self._relation(r, assignment), regions)

        used = {body for assigned in assignment.values() for body in assigned.bodies}
        spare = [body for body in self.bodies if body not in used]
        marks = [region_of_mark(mark, canvas.scale) for mark in self.explanation.marks]
        share = sum(mark.area for mark in marks) / (self.width * self.height)
        wanted = sum(group.count or 1 for group in task.groups.values())
        measure = whole_image.extras(spare, len(marks) + self.explanation.unexamined, share, wanted)
        unwanted = [*(body.region for body in spare), *marks]
        self._add("extras", (), "no other objects or marks", measure, unwanted)
        for what in task.forbidden:
            self._forbidden(what, marks)
        if task.background:
            measure = whole_image.background(task.background, canvas.background)
            self._add("background", (), f"a {task.background} background", measure, ())
        surplus = sum(max(0, len(assignment[g.id].members) - g.limit) for g in task.groups.values())
        scores = SoundScores(groups, self.constraints, wanted, surplus)
        return Verdict(scores.strict, tuple(self.constraints), scores, "sound")

    def _merit(self, assignment: Assignment) -> float:
        groups = self.task.groups.values()
        measures = [attributes.count(group, assignment[group.id]) for group in groups]
        measures += [
            self._layout(group.layout, assignment[group.id]) for group in groups if group.layout
        ]
        measures += [self._relation(relation, assignment) for relation in self.task.relations]
        return mean(measure.credit for measure in measures)

    def _relation(self, relation: Relation, assignment: Assignment) -> Measure:
        return judge_relation(
            relation, self.task, assignment, self.bodies, min(self.width, self.height)
        )

    def _layout(self, wanted: Layout, assigned: Assigned) -> Measure:
        return layout(wanted, assigned.bodies, self.width, self.height)

    def _group(self, group: Group, assigned: Assigned) -> GroupScores:
        regions = tuple(body.region for body in assigned.bodies)

        def add(name: str, expected: str, measure: Measure) -> Constraint:
            return self._add(name, (group.id,), expected, measure, regions)

        counted = add("exact_count", describe_count(group), attributes.count(group, assigned))
        colour, shape = attributes.colour(group, assigned), attributes.shape(group, assigned)
        add("color_attribute", f"the {group} truly {group.colour}", colour)
        shaped = add("shape_attribute", f"a true {group.shape} for the {group}", shape)
        binding = attributes.all_right(
            assigned, assigned.substitutes, min(colour.credit, shape.credit)
        )
        add("color_shape_binding", f"the {group.colour} objects are the {group.shape}s", binding)
        placed = None
        if wanted := group.layout:
            name = LAYOUT_CRITERIA.get(wanted.type, wanted.type)
            placed = add(
                name, f"the {group} {describe_layout(wanted)}", self._layout(wanted, assigned)
            )
        return GroupScores(
            counted,
            shaped,
            placed,
            chosen=regions,
            shape_score=attributes.shape_score(group, assigned),
            shape_in_any_colour=shape.credit,
            binding_holds=binding.passed,
            uniform=shape.passed,
        )

    def _forbidden(self, what: str, marks: list[Region]) -> Constraint:
        if what == "text":
            found = whole_image.writing([*marks, *(b.region for b in self.bodies if not b.shape)])
        else:
            found = [body.region for body in self.coloured if body.colour == what]
        expected = "no text" if what == "text" else f"nothing {what}"
        return self._add("forbidden", (), expected, whole_image.absent(found), found)

    def _add(
        self,
        name: str,
        groups: tuple[str, ...],
        expected: str,
        measure: Measure,
        regions: Iterable[Region],
    ) -> Constraint:
        credit, passed, observed = measure
        self.constraints.append(
            Constraint(name, groups, bool(passed), float(credit), expected, observed, (*regions,))
        )
        return self.constraints[-1]


FAILED_REWARD = 0.9  # the most for a picture that fails, however long the task


class SoundScores(Scores):
    """The dense score and the training reward are 1 for a pass, and only then."""

    def __init__(
        self,
        groups: dict[str, GroupScores],
        constraints: list[Constraint],
        wanted: int,
        surplus: int,
    ) -> None:
        super().__init__(groups, constraints, wanted)
        # Copies beyond a group's count are unwanted too, or filling the picture would pay.
        self._uncluttered = self.extras_credit * nearness(surplus, wanted)
        terms = [(0.5, mean(_group_credit(group) for group in groups.values()))]
        terms += [(0.25, self.relation)] * self.has_relations
        # An empty picture has nothing unwanted in it, and must not be paid for that.
        tidiness = mean([self.extras_credit, self.forbidden, self.background])
        terms += [(0.25, tidiness * self.count)]
        self.dense = sum(weight * credit for weight, credit in terms) / sum(w for w, _ in terms)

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
