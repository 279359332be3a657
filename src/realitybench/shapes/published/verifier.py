"""The four steps in order: pixels, regions, grounding, constraints."""

import math

import numpy as np
from numpy.typing import NDArray

from realitybench.shapes.published.constraints import attributes, layouts, whole_image
from realitybench.shapes.published.constraints.relations import judge_relation
from realitybench.shapes.published.constraints.rule_result import RuleResult
from realitybench.shapes.published.grounding import counting
from realitybench.shapes.published.grounding.groups import GroundedGroup, GroundedTask
from realitybench.shapes.published.masks.picture import Picture
from realitybench.shapes.published.regions.region import Component
from realitybench.shapes.rules import verdict
from realitybench.shapes.rules.scores import GroupScores, Scores
from realitybench.shapes.rules.verdict import Constraint, Verdict
from realitybench.shapes.task.model import Task
from realitybench.shapes.task.vocabulary import LAYOUT_CRITERIA


def verify_pixels(rgb: NDArray[np.uint8], task: Task, for_details: bool = False) -> Verdict:
    """Only the details show a shape's score in any colour, which takes another segmentation."""
    scene = GroundedTask(Picture(rgb), task)
    record = _Record()
    groups = {name: _judge_group(g, scene, record, for_details) for name, g in scene.groups.items()}
    for relation in task.relations:
        record.add(relation.type, judge_relation(relation, scene), *relation.parties)
    record.add("extras", whole_image.extras(scene))
    for what in task.forbidden:
        record.add("forbidden", whole_image.forbidden(what, scene))
    if task.background:
        record.add("background", whole_image.background(task.background, scene.picture.backdrop))
    scores = Scores(groups, record.constraints, sum(g.count for g in task.groups.values()))
    return Verdict(scores.strict, tuple(record.constraints), scores)


class _Record:
    """Collects the rules' results as constraints, with a plain copy of each region."""

    def __init__(self) -> None:
        self.constraints: list[Constraint] = []
        self._copies: dict[Component, verdict.Region] = {}

    def add(self, name: str, result: RuleResult, *groups: str) -> Constraint:
        credit, passed, expected, observed, regions = result
        copies = tuple(map(self.copy, dict.fromkeys(regions)))
        self.constraints.append(
            Constraint(name, groups, passed, float(credit), expected, observed, copies)
        )
        return self.constraints[-1]

    def copy(self, r: Component) -> verdict.Region:
        if r not in self._copies:
            self._copies[r] = verdict.Region(
                r.colour, r.box, r.centroid, r.area, r.holes, r.scores, r.runs
            )
        return self._copies[r]


def _judge_group(
    grounded: GroundedGroup, scene: GroundedTask, record: _Record, for_details: bool
) -> GroupScores:
    name, wanted = grounded.group.id, grounded.group.layout
    count = counting.count(grounded)
    colour = attributes.colour_attribute(grounded, count, scene)
    shape = attributes.shape_attribute(grounded, scene)
    fault = attributes.binding_fault(grounded, colour, scene)

    counted = record.add("exact_count", attributes.exact_count(grounded, count), name)
    record.add("color_attribute", colour, name)
    shaped = record.add("shape_attribute", shape, name)
    binding = attributes.binding(grounded, fault, colour, shape, scene)
    record.add("color_shape_binding", binding, name)
    placed = None
    if wanted:
        result = layouts.layout(grounded, wanted, scene.picture)
        placed = record.add(LAYOUT_CRITERIA.get(wanted.type, wanted.type), result, name)
    in_any = attributes.shape_in_any_colour(grounded, shape, scene) if for_details else math.nan
    return GroupScores(
        counted,
        shaped,
        placed,
        chosen=tuple(map(record.copy, grounded.chosen)),
        shape_score=grounded.shape_score,
        shape_in_any_colour=in_any,
        binding_holds=fault is None,
        uniform=attributes.is_uniform(grounded, count),
    )
