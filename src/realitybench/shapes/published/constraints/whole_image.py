"""What the picture must not show, and its background."""

from realitybench.shapes.published.constraints.rule_result import RuleResult
from realitybench.shapes.published.grounding.groups import GroundedTask
from realitybench.shapes.published.masks.colours import Backdrop
from realitybench.shapes.published.regions.likeness import FAINT
from realitybench.shapes.published.regions.overlaps import Neighbourhood, concentric, overlap
from realitybench.shapes.published.regions.region import Component
from realitybench.shapes.rules.measure import down, hue_gap, up
from realitybench.shapes.task.vocabulary import COLOURS

# An unrequested region is an extra only if it looks like an object...
EXTRA_MIN_AREA, EXTRA_MIN_SHARE = 80, 0.02  # the share is of the largest chosen region
EXTRA_MIN_CONFIDENCE, EXTRA_MIN_SCORE = 0.60, 0.30
# ...and is neither a chosen one seen twice nor a chip off one.
DUPLICATE_AREA_RATIO, RECOLOURED_DUPLICATE_AREA_RATIO = 2, 1.25
CHIP_AREA_RATIO, CHIP_OVERLAP, CHIP_MAX_SCORE = 2.85, 0.50, 0.55

BACKGROUND_MIN_CREDIT = 0.70
PALE_HUES = {"beige": (42, 38, 20), "pale pink": (345, 48, 24), "pale cyan": (180, 48, 24)}


def extras(scene: GroundedTask) -> RuleResult:
    taken = [(region, g.shape) for g in scene.groups.values() for region in g.chosen]
    chosen: dict[Component, list[str]] = {}
    for region, shape in taken:
        chosen.setdefault(region, []).append(shape)
    near = Neighbourhood(list(chosen))
    least = max(EXTRA_MIN_AREA, round(EXTRA_MIN_SHARE * max((c.area for c in chosen), default=0)))
    found = [
        region
        for colour in COLOURS
        for region in scene.segmentations.scene(colour)
        if region not in chosen
        and region.area >= least
        and region.best_score >= EXTRA_MIN_SCORE
        and region.confidence >= EXTRA_MIN_CONFIDENCE
        and not any(
            _is_duplicate(region, c, chosen[c]) or _is_chip(region, c) for c in near.around(region)
        )
    ]
    credit = 1 - len(found) / max(len(taken) + len(found), 1)
    return RuleResult(credit, not found, "no other objects", f"found {len(found)}", found)


def _is_duplicate(region: Component, chosen: Component, shapes: list[str]) -> bool:
    same_colour = region.colour == chosen.colour
    ratio = DUPLICATE_AREA_RATIO if same_colour else RECOLOURED_DUPLICATE_AREA_RATIO
    return (
        max(region.area, chosen.area) <= ratio * min(region.area, chosen.area)
        and concentric(region, chosen)
        and any(region.scores[shape] >= FAINT for shape in shapes)
    )


def _is_chip(region: Component, chosen: Component) -> bool:
    return (
        chosen.area >= CHIP_AREA_RATIO * region.area
        and overlap(region, chosen) >= CHIP_OVERLAP
        and region.best_score < CHIP_MAX_SCORE
    )


def forbidden(what: str, scene: GroundedTask) -> RuleResult:
    if what == "text":
        return RuleResult(1.0, True, "no text", "not checked: the published rules always pass it")
    found = scene.segmentations.scene(what)
    return RuleResult(float(not found), not found, f"nothing {what}", f"found {len(found)}", found)


def background(declared: str, backdrop: Backdrop) -> RuleResult:
    credit = min(_background_terms(declared, backdrop))
    observed = f"the border is RGB {backdrop.red:.0f}, {backdrop.green:.0f}, {backdrop.blue:.0f}"
    return RuleResult(credit, credit >= BACKGROUND_MIN_CREDIT, f"a {declared} background", observed)


def _background_terms(declared: str, backdrop: Backdrop) -> list[float]:
    hue, saturation, value = float(backdrop.hue), float(backdrop.saturation), float(backdrop.value)
    match declared:
        case "white":
            return [down(saturation, 0.24, 0.16), up(value, 0.76, 0.16)]
        case "black":
            return [down(value, 0.34, 0.18)]
        case "light gray":
            return [down(saturation, 0.25, 0.15), up(value, 0.45, 0.17)]
        case "dark gray":
            return [down(saturation, 0.28, 0.16), up(value, 0.02, 0.08), down(value, 0.55, 0.17)]
    anchor, reach, fade = PALE_HUES[declared]
    pale = [up(saturation, 0.015, 0.045), down(saturation, 0.62, 0.22), up(value, 0.50, 0.18)]
    return [*pale, down(hue_gap(hue, anchor), reach, fade)]
