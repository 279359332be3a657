"""Each group's count, colour and shape."""

from realitybench.shapes.published.constraints.rule_result import RuleResult
from realitybench.shapes.published.grounding.counting import Count
from realitybench.shapes.published.grounding.groups import GroundedGroup, GroundedTask
from realitybench.shapes.published.regions import likeness
from realitybench.shapes.published.regions.overlaps import overlap
from realitybench.shapes.published.regions.region import Component
from realitybench.shapes.rules.measure import hue_gap
from realitybench.shapes.task.phrases import describe_count

SOLO_MIN_SHARE = 0.40  # of all coloured pixels

# A cyan and a blue object are confused if they are two objects of nearly one hue.
CONFUSED_MAX_OVERLAP, CONFUSED_MAX_HUE_GAP = 0.20, 6


def exact_count(grounded: GroundedGroup, count: Count) -> RuleResult:
    group, number = grounded.group, count.number
    passed = number == group.count if group.exact else number >= 1
    credit = max(0.0, 1 - abs(number - group.count) / group.count) if group.exact else passed
    return RuleResult(credit, passed, describe_count(group), f"counted {number}", count.regions)


def colour_attribute(grounded: GroundedGroup, count: Count, scene: GroundedTask) -> RuleResult:
    colour = grounded.group.colour
    if scene.task.is_solo:
        share = scene.picture.share(colour)
        return RuleResult(
            min(1.0, share / SOLO_MIN_SHARE),
            share >= SOLO_MIN_SHARE,
            f"at least {SOLO_MIN_SHARE:.0%} of the coloured pixels are {colour}",
            f"{share:.0%} are",
            count.regions,
        )
    regions = count.regions
    if not regions and len(scene.groups) > 1:
        regions = [r for r in grounded.rescued if likeness.nameable(r, grounded.shape)]
    observed = f"{len(regions)} {colour} region{'' if len(regions) == 1 else 's'}"
    return RuleResult(float(bool(regions)), bool(regions), f"something {colour}", observed, regions)


def shape_attribute(grounded: GroundedGroup, scene: GroundedTask) -> RuleResult:
    shape, score, regions = grounded.shape, grounded.shape_score, grounded.chosen
    if scene.task.is_solo:  # then the shape counts in any colour
        for silhouette in scene.segmentations.silhouette(shape):
            if silhouette.scores[shape] > score:
                score, regions = silhouette.scores[shape], [silhouette]
    bar = likeness.BAR[shape]
    expected = f"a true {shape} for the {grounded.group}"
    seen = f"{'a' if score >= bar else 'no clear'} {shape} [it scores {score:.2f} of {bar:.2f}]"
    observed = seen if regions else "no such object"
    return RuleResult(score, score >= bar, expected, observed, regions)


def binding(
    grounded: GroundedGroup,
    fault: str | None,
    colour: RuleResult,
    shape: RuleResult,
    scene: GroundedTask,
) -> RuleResult:
    if scene.task.is_solo:
        fault = None if colour.passed and shape.passed else "the colour or the shape is missing"
    credit = min(colour.credit, 1.0, shape.credit / likeness.BAR[grounded.shape])
    expected = f"the {grounded.group.colour} objects are the {grounded.shape}s"
    return RuleResult(credit, fault is None, expected, fault or "they are", grounded.chosen)


def binding_fault(grounded: GroundedGroup, colour: RuleResult, scene: GroundedTask) -> str | None:
    """Why the group's colour and shape are not on the same objects, if they are not."""
    if not grounded.chosen or not colour.passed:
        return f"too little {grounded.group.colour}"
    if unbound := sum(not likeness.bound(region, grounded.shape) for region in grounded.chosen):
        return f"{unbound} of {len(grounded.chosen)} not a {grounded.shape}"
    if _is_confused(grounded, scene):
        return "the cyan and the blue object have the same hue"
    return None


def _is_confused(grounded: GroundedGroup, scene: GroundedTask) -> bool:
    last = {other.group.colour: other for other in scene.groups.values()}
    pair = [last[colour] for colour in ("cyan", "blue") if colour in last]
    if len(pair) < 2 or grounded not in pair or any(len(other.chosen) != 1 for other in pair):
        return False
    cyan, blue = (other.chosen[0] for other in pair)
    if overlap(cyan, blue) >= CONFUSED_MAX_OVERLAP:
        return False
    first, second = (scene.picture.median_hue(*region.box) for region in (cyan, blue))
    if first is None or second is None:
        return False
    return hue_gap(first, second) <= CONFUSED_MAX_HUE_GAP


def is_uniform(grounded: GroundedGroup, count: Count) -> bool:
    """Whether every counted region has the group's shape. Reported, but no part of the verdict."""
    shape = grounded.shape

    def has_shape(region: Component) -> bool:
        if likeness.clear(region, shape) or likeness.occluded(region, shape):
            return True
        return shape == "square" and (
            likeness.hollow(region, shape) or (grounded.is_container and likeness.cornered(region))
        )

    return bool(count.regions) and all(map(has_shape, count.regions))


def shape_in_any_colour(grounded: GroundedGroup, shape: RuleResult, scene: GroundedTask) -> float:
    """The published `atomic_shape_match`. Reported, but no part of the verdict."""
    if scene.task.is_solo or grounded.shape != "triangle":
        return shape.credit
    silhouettes = scene.segmentations.silhouette("triangle")
    return max((region.scores["triangle"] for region in silhouettes), default=0.0)
