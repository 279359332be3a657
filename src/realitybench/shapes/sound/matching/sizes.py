"""Larger, smaller and the same size. Turning a shape or hollowing it does not change its size."""

import math

from realitybench.shapes.rules.measure import Measure
from realitybench.shapes.sound.matching.credit import graded, nearness
from realitybench.shapes.sound.matching.objects import RelationSides

UNSEEN_PX = 1.0  # a difference that nobody could see, or tell from blur
RATIO_SCALE = 0.3  # of the logarithm


def size_order(operands: RelationSides) -> Measure:
    larger, smaller = ([body.size for body in side] for side in operands.sides)
    if "small" in operands.relation.type:
        larger, smaller = smaller, larger
    ratio, least = min(larger) / max(smaller), operands.relation.parameters.min_size_ratio
    observed = f"a size ratio of {ratio:.3f} [the least that counts is {least:g}]"
    return graded(ratio >= least, nearness(math.log(max(least, 1) / ratio), RATIO_SCALE), observed)


def same_size(operands: RelationSides) -> Measure:
    sizes = [body.size for side in operands.sides for body in side]
    unseen = UNSEEN_PX * operands.sides[0][0].pixel
    ratio = max(sizes) / min(sizes)
    most = max(1, operands.relation.parameters.max_size_ratio) + unseen / min(sizes)
    observed = f"a size ratio of {ratio:.3f} [sizes are the same up to {most:.3f}]"
    passed = (ratio <= most) != (operands.relation.type == "not_all_same_size")
    return graded(passed, nearness(abs(math.log(ratio / most)), RATIO_SCALE), observed)
