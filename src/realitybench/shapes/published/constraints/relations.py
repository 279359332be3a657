"""Judge one relation: pick its regions, see whether it is void, and apply its rule."""

from collections.abc import Callable

from realitybench.shapes.published.constraints import distances, positions, sizes, topology
from realitybench.shapes.published.constraints.rule_result import RuleResult
from realitybench.shapes.published.constraints.void import why_void
from realitybench.shapes.published.grounding.counting import comparison_count
from realitybench.shapes.published.grounding.groups import GroundedTask
from realitybench.shapes.published.grounding.operands import Operands, readings
from realitybench.shapes.published.regions.likeness import quality
from realitybench.shapes.rules.measure import Measure, mean
from realitybench.shapes.rules.relations import compare_counts
from realitybench.shapes.task import vocabulary as words
from realitybench.shapes.task.model import Relation
from realitybench.shapes.task.phrases import describe

# Among readings of about equal quality, this much favours the one that fits the relation.
BENEFIT_OF_DOUBT = 0.10

_RULES: dict[str, Callable[[Operands], Measure]] = {
    **dict.fromkeys(words.DIRECTIONS, positions.direction),
    **dict.fromkeys(words.GROUP_DIRECTIONS, positions.group_direction),
    **dict.fromkeys(words.POSITION_EXTREMES, positions.position_extreme),
    **dict.fromkeys((*words.PAIR_ALIGNMENTS, *words.GROUP_ALIGNMENTS), positions.alignment),
    "between": distances.between,
    **dict.fromkeys(words.DISTANCE_ORDERS, distances.distance_order),
    **dict.fromkeys(words.RANGES, distances.near_or_far),
    **{
        kind: sizes.same_size if "same" in kind else sizes.size_order
        for kind in (*words.SIZES, *words.SIZE_EXTREMES)
    },
    **dict.fromkeys(words.CONTACTS, topology.contact),
    **dict.fromkeys(("inside", "contains"), topology.containment),
    **dict.fromkeys(("each_inside", "each_contains"), topology.paired_containment),
}


def judge_relation(relation: Relation, scene: GroundedTask) -> RuleResult:
    if relation.type in words.COUNTS:
        subject, other = (comparison_count(scene.groups[name]) for name in relation.parties)
        measure = compare_counts(relation, subject.number, other.number)
        regions = [*subject.regions, *other.regions]
    else:
        options = readings(relation, scene)
        operands = options[0] if len(options) == 1 else max(options, key=_plausibility)
        reason = why_void(operands)
        measure = Measure(0.0, False, reason) if reason else _RULES[relation.type](operands)
        regions = [r for name in relation.parties for r in operands.regions[name]] + operands.peers
    expected = describe(relation, scene.task)
    return RuleResult(measure.credit, measure.passed, expected, measure.observed, regions)


def _plausibility(operands: Operands) -> float:
    relation, groups = operands.relation, operands.scene.groups
    qualities = (quality(operands.regions[n][0], groups[n].shape) for n in relation.parties)
    return mean(qualities) + BENEFIT_OF_DOUBT * _RULES[relation.type](operands).credit
