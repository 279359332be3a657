"""What each kind of constraint needs of the groups that it is about."""

from typing import NamedTuple

from realitybench.shapes.task import vocabulary as words

ONE, SEVERAL, ANY = "one", "several", "any"  # objects in a group; ANY allows an open count
X, Y, SIZE = "x", "y", "size"


class Signature(NamedTuple):
    operands: tuple[str, ...]
    # What it fixes between its groups. No two groups are tied twice in one aspect, directly or
    # through others, which keeps a task's constraints from implying or contradicting each other.
    aspects: tuple[str, ...] = ()
    takes: tuple[str, ...] = ()  # marks that a group can get only once
    shuns: tuple[str, ...] = ()  # marks that rule a group out


# A group that is `placed` has a position of its own to keep, so it cannot be `paired` with one
# that it touches. `held` and `holding` are the two sides of a containment. One that is
# `unshared` has its colour to itself, as the published `between` mixes up the shapes of a colour.
PLACED = "placed"
_PLACING = ("paired", "held")


def _axis(kind: str) -> str:
    return X if any(word in kind for word in ("left", "right", "column")) else Y


SIGNATURES = {
    "absolute_region": Signature((ANY,), (), ("zoned",), _PLACING),
    "grid_occupancy": Signature((ANY,), (), ("zoned", "arranged"), (*_PLACING, "open")),
    **{k: Signature((ANY, ANY), (_axis(k),), shuns=("held",)) for k in words.DIRECTIONS},
    **{k: Signature((SEVERAL, ANY), (_axis(k),), shuns=("held",)) for k in words.GROUP_DIRECTIONS},
    **{k: Signature((ONE,), (_axis(k),), shuns=_PLACING) for k in words.POSITION_EXTREMES},
    "between": Signature((ONE, ONE, ONE), (X, Y), ("measured", "unshared"), _PLACING),
    **{k: Signature((ONE, ONE, ONE), (), ("measured",), _PLACING) for k in words.DISTANCE_ORDERS},
    **{k: Signature((ONE, ONE), (X, Y), shuns=_PLACING) for k in words.PAIR_ALIGNMENTS},
    **{k: Signature((SEVERAL,), (), ("arranged",), _PLACING) for k in words.GROUP_ALIGNMENTS},
    **{k: Signature((ONE, ONE), (SIZE,)) for k in ("larger_than", "smaller_than")},
    **{k: Signature((SEVERAL, ANY), (SIZE,)) for k in ("all_larger_than", "all_smaller_than")},
    "same_size": Signature((ONE, ONE), (SIZE,), ("matched",), ("holding",)),
    "all_same_size": Signature((SEVERAL,), (SIZE,), ("matched",), ("holding", "held", "open")),
    "not_all_same_size": Signature((SEVERAL,), (), ("matched",), ("holding", "held")),
    **{k: Signature((ONE,), (SIZE,)) for k in words.SIZE_EXTREMES},
    **{
        kind: Signature((ONE, ONE), (X, Y), ("paired",), (PLACED, "held", "holding"))
        for kind in ("touching", "not_touching")
    },
    **{
        kind: Signature((number, number), (X, Y, SIZE), shuns=(*_PLACING, "holding", "matched"))
        for kind in words.CONTAINMENTS
        for number in [SEVERAL if kind.startswith("each") else ONE]
    },
    **{k: Signature((ANY,), (), ("counted",)) for k in words.COUNTS if k != "twice_as_many"},
}

KINDS_BY_FAMILY = {
    family: kinds
    for family, criteria in words.FAMILIES.items()
    if (kinds := tuple(criterion for criterion in criteria if criterion in SIGNATURES))
}
