"""Where a group's objects lie in the picture."""

import numpy as np

from realitybench.shapes.published.constraints.rule_result import RuleResult
from realitybench.shapes.published.grounding.groups import GroundedGroup
from realitybench.shapes.published.masks.picture import Picture
from realitybench.shapes.published.regions.region import Component
from realitybench.shapes.rules.margins import CENTRE, FAR_SIDE, NEAR_SIDE
from realitybench.shapes.rules.measure import FULL_CREDIT, mean
from realitybench.shapes.task.model import Layout
from realitybench.shapes.task.phrases import describe_cells, describe_layout

CROWDED_CELL_PENALTY = STRAY_CELL_PENALTY = 0.25


def layout(grounded: GroundedGroup, wanted: Layout, picture: Picture) -> RuleResult:
    regions = grounded.referents if wanted.type == "regions" else grounded.chosen
    places = [(region.x / picture.width, region.y / picture.height) for region in regions]
    if not regions:
        credit, observed = 0.0, "no such object"
    elif wanted.type == "regions":
        credit, observed = _zones(places, wanted)
    elif wanted.type == "grid_cells":
        credit, observed = _cells(places, wanted)
    else:
        credit, observed = _line(regions, wanted.type)
    expected = f"the {grounded.group} {describe_layout(wanted)}"
    return RuleResult(credit, credit >= FULL_CREDIT, expected, observed, regions)


def _in_zone(x: float, y: float, zone: str) -> bool:
    holds = {
        "left": x <= NEAR_SIDE,
        "right": x >= FAR_SIDE,
        "top": y <= NEAR_SIDE,
        "bottom": y >= FAR_SIDE,
        "center": CENTRE[0] <= x <= CENTRE[1] and CENTRE[0] <= y <= CENTRE[1],
    }
    return all(holds[word] for word in zone.split("_"))


def _zones(places: list[tuple[float, float]], wanted: Layout) -> tuple[float, str]:
    inside = [[_in_zone(x, y, zone) for zone in wanted.zones] for x, y in places]
    placed = [any(zones) for zones in inside]
    filled = [any(regions) for regions in zip(*inside, strict=True)]
    observed = f"{sum(placed)} of {len(placed)} there, in {sum(filled)} of {len(filled)} places"
    return min(mean(placed), mean(filled)), observed


def _cells(places: list[tuple[float, float]], wanted: Layout) -> tuple[float, str]:
    occupied = {(int(y * wanted.rows), int(x * wanted.columns)) for x, y in places}
    observed = f"{len(places)} in {describe_cells(occupied)}"
    if not wanted.cells:
        return 1.0, observed
    filled = len(occupied & wanted.cells) / len(wanted.cells)
    crowded = (len(places) - len(occupied)) / len(places)
    stray = len(occupied - wanted.cells) / len(occupied)
    return max(0.0, filled - CROWDED_CELL_PENALTY * crowded - STRAY_CELL_PENALTY * stray), observed


def _line(regions: list[Component], kind: str) -> tuple[float, str]:
    if len(regions) == 1:
        return 1.0, "only one object"
    x, y = np.array([region.centroid for region in regions], np.float32).T
    across, down = float(np.ptp(x)), float(np.ptp(y))
    if kind == "diagonal_down":
        correlation = float(np.corrcoef(x, y)[0, 1]) if across and down else 0.0
        return max(0.0, correlation), f"x and y correlate by {correlation:.2f}"
    along, off = (across, down) if kind == "horizontal_row" else (down, across)
    observed = f"spread {across:.0f} px across and {down:.0f} px down"
    return max(0.0, 1 - max(off, 1) / max(along, 1)), observed
