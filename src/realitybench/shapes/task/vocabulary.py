"""Every name that a task may use, and the criteria that results are reported by."""

from collections.abc import Iterable, Sized
from dataclasses import dataclass

FORMAT = "vvr_bench_v4"

COLOURS = ("red", "orange", "yellow", "green", "cyan", "blue", "purple", "pink")
BACKGROUNDS = ("white", "black", "light gray", "dark gray", "beige", "pale pink", "pale cyan")
SHAPES = ("circle", "square", "triangle")
COUNT_MODES = ("exact", "relative")
LAYOUTS = ("regions", "grid_cells", "horizontal_row", "vertical_column", "diagonal_down")
ZONES = (
    *("top_left", "top", "top_right"),
    *("left", "center", "right"),
    *("bottom_left", "bottom", "bottom_right"),
)

COUNTS = ("same_count", "more_than_count", "fewer_than_count", "times_as_many", "twice_as_many")
DIRECTIONS = ("left_of", "right_of", "above", "below")
GROUP_DIRECTIONS = ("all_left_of", "all_right_of", "all_above", "all_below")
POSITION_EXTREMES = ("leftmost", "rightmost", "topmost", "bottommost")
DISTANCE_ORDERS = ("closer_than", "farther_than")
TRIPLES = ("between", *DISTANCE_ORDERS)
PAIR_ALIGNMENTS = ("same_row", "same_column")
GROUP_ALIGNMENTS = ("all_same_row", "all_same_column", "not_all_same_row", "not_all_same_column")
PAIR_SIZES = ("larger_than", "smaller_than", "same_size")
SIZES = (*PAIR_SIZES, "all_larger_than", "all_smaller_than", "all_same_size", "not_all_same_size")
SIZE_EXTREMES = ("largest", "smallest")
EXTREMES = (*POSITION_EXTREMES, *SIZE_EXTREMES)
CONTACTS = ("touching", "not_touching", "separate")
CONTAINMENTS = ("inside", "contains", "each_inside", "each_contains")
RANGES = ("near", "far")

RELATIONS = (
    *COUNTS,
    *DIRECTIONS,
    *GROUP_DIRECTIONS,
    *EXTREMES,
    *TRIPLES,
    *PAIR_ALIGNMENTS,
    *GROUP_ALIGNMENTS,
    *SIZES,
    *CONTACTS,
    *CONTAINMENTS,
    *RANGES,
)

# Every group in one of these relations must have a count of 1.
SINGULAR = (*EXTREMES, *DISTANCE_ORDERS, *PAIR_ALIGNMENTS, *PAIR_SIZES, *CONTACTS)


@dataclass(frozen=True)
class Parameters:
    """A relation's optional numbers. Where the default is None, the relation's rule picks it."""

    min_difference: float = 1
    multiplier: float = 2
    margin_px: float | None = None
    tolerance_px: float | None = None
    between_score_threshold: float = 0.70
    max_distance_ratio: float = 0.90
    min_margin_px: float = 4
    min_size_ratio: float = 1.05
    max_size_ratio: float = 1.08
    decision_distance_px: float = 0.27
    transition_px: float = 3
    near_px: float = 96
    far_px: float = 160


GROUP_CRITERIA = ("exact_count", "color_attribute", "shape_attribute", "color_shape_binding")
LAYOUT_CRITERIA = {"regions": "absolute_region", "grid_cells": "grid_occupancy"}

FAMILIES = {
    "grounding": ("color_attribute", "shape_attribute", "color_shape_binding"),
    "cardinality": ("exact_count", *COUNTS),
    "spatial": (
        *LAYOUT_CRITERIA.values(),
        *DIRECTIONS,
        *GROUP_DIRECTIONS,
        *POSITION_EXTREMES,
        *TRIPLES,
        *PAIR_ALIGNMENTS,
        *GROUP_ALIGNMENTS,
    ),
    "size": (*SIZES, *SIZE_EXTREMES),
    "topology": ("touching", "not_touching", *CONTAINMENTS),
}
FAMILY_OF = {criterion: family for family, criteria in FAMILIES.items() for criterion in criteria}
TIERS = ("single_family", "two_family", "three_family", "four_or_more_family")


def families_of(criteria: Iterable[str]) -> list[str]:
    present = {FAMILY_OF.get(criterion) for criterion in criteria}
    return [family for family in FAMILIES if family in present]


def tier_of(families: Sized) -> str:
    return TIERS[min(len(families), len(TIERS)) - 1]
