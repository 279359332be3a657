"""Larger, smaller and the same size. All compare extents, which are lengths and not areas."""

from realitybench.shapes.published.grounding.operands import Operands
from realitybench.shapes.published.regions.region import extent
from realitybench.shapes.rules.measure import EPSILON, Measure, up


def size_order(operands: Operands) -> Measure:
    """Every extent on the larger side must exceed every one on the smaller side."""
    relation = operands.relation
    larger, smaller = _sides(operands)
    if "small" in relation.type:
        larger, smaller = smaller, larger
    ratio = min(larger) / max(smaller)
    least = relation.parameters.min_size_ratio
    observed = f"a size ratio of {ratio:.3f} [the least that counts is {least:g}]"
    return Measure(up(ratio, 1, max(least - 1, EPSILON)), ratio >= least, observed)


def same_size(operands: Operands) -> Measure:
    extents = [size for side in _sides(operands) for size in side]
    ratio, most = max(extents) / min(extents), operands.relation.parameters.max_size_ratio
    observed = f"a size ratio of {ratio:.3f} [sizes are the same up to {most:g}]"
    alike = Measure(max(0.0, 1 - (ratio - 1) / max(most - 1, EPSILON)), ratio <= most, observed)
    return alike.opposite() if operands.relation.type == "not_all_same_size" else alike


def _sides(operands: Operands) -> list[list[float]]:
    """The extents to compare: each region's for the forms with "all", else each group's mean."""
    by_region = "all_" in operands.relation.type
    sides = [
        [region.extent for region in regions] if by_region else [extent(regions)]
        for regions in (operands.subject, *operands.others)
    ]
    return [*sides, [peer.extent for peer in operands.peers]] if operands.peers else sides
