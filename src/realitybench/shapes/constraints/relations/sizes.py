"""Larger, smaller and the same size. All compare extents, which are lengths and not areas."""

from realitybench.shapes.constraints.relations.measure import Measure
from realitybench.shapes.grounding.operands import Operands
from realitybench.shapes.ramps import EPSILON, up


def size_order(operands: Operands) -> Measure:
    """Every region on the larger side must exceed every one on the smaller side."""
    relation = operands.relation
    larger, smaller = operands.subject, operands.others[0] if relation.others else operands.peers
    if "small" in relation.type:
        larger, smaller = smaller, larger
    ratio = min(region.extent for region in larger) / max(region.extent for region in smaller)
    least = relation.parameters.min_size_ratio
    observed = f"a size ratio of {ratio:.3f}; the least that counts is {least:g}"
    return Measure(up(ratio, 1, max(least - 1, EPSILON)), ratio >= least, observed)


def same_size(operands: Operands) -> Measure:
    extents = [r.extent for regions in (operands.subject, *operands.others) for r in regions]
    ratio, most = max(extents) / min(extents), operands.relation.parameters.max_size_ratio
    observed = f"a size ratio of {ratio:.3f}; sizes are the same up to {most:g}"
    alike = Measure(max(0.0, 1 - (ratio - 1) / max(most - 1, EPSILON)), ratio <= most, observed)
    return alike.opposite() if operands.relation.type == "not_all_same_size" else alike
