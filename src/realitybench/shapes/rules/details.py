"""A verdict as the flat figures that VVRBench's `score_image_spec` returns."""

import re

from realitybench.shapes.rules.measure import mean
from realitybench.shapes.rules.verdict import Constraint, Region, Rules, Verdict
from realitybench.shapes.task import vocabulary as words

PREFIX = "visual_logic"
LOOSE_PASS = 0.75

_CRITERIA = {*words.GROUP_CRITERIA, *words.LAYOUT_CRITERIA.values(), *words.RELATIONS}
_WHEN_INVALID = (
    *("strict", "loose", "valid_spec", "background", "forbidden", "forbidden_violations"),
    *("extra_components", "object_count_score", "shape_score", "layout_score", "size_score"),
    *("relation_score", "relation_strict"),
)

Details = dict[str, list[float]]


def invalid_details(rules: Rules) -> Details:
    return _prefixed(0.0, dict.fromkeys(_WHEN_INVALID, 0.0), rules)


def details(verdict: Verdict, score: float) -> Details:
    scores = verdict._scores
    groups = scores.groups.values()
    figures: dict[str, float] = {
        "strict": verdict.passed,
        "loose": score >= LOOSE_PASS,
        "valid_spec": 1,
        "background": scores.background,
        "forbidden": scores.forbidden,
        "forbidden_violations": scores.violations,
        "extra_components": scores.extras,
        "object_count_score": scores.count,
        "shape_score": scores.shape,
        "color_shape_binding_score": mean(g.count.credit * g.shape_score for g in groups),
        "color_shape_binding_strict": mean(g.binding_holds for g in groups),
        "color_shape_binding_all_strict": mean(g.uniform for g in groups),
        "atomic_shape_match": mean(g.shape_in_any_colour for g in groups),
        "size_score": 1,
        "layout_score": scores.layout,
        "relation_score": scores.relation,
        "relation_strict": scores.relations_passed,
        "base": scores.dense,
        "gated_score": scores.reward("gated"),
        **{f"{name}_gate": gate for name, gate in scores.gates.items()},
        "sparse_pass_fraction": mean(scores.sparse_checks),
        "sparse_pass": all(scores.sparse_checks),
    }
    for name, group in scores.groups.items():
        key = "object_" + re.sub(r"[^A-Za-z0-9_]+", "_", name)
        figures[f"{key}_shape_score"] = group.shape_score
        figures[f"{key}_binding_all_strict"] = group.uniform
        figures |= {f"{key}_selected_{k}": v for k, v in _selected(group.chosen).items()}
    for name, constraints in by_criterion(verdict).items():
        figures[f"predicate_{name}"] = mean(c.credit for c in constraints)
        figures[f"predicate_{name}_strict"] = mean(c.passed for c in constraints)
    return _prefixed(score, figures, verdict.rules)


def by_criterion(verdict: Verdict) -> dict[str, list[Constraint]]:
    grouped: dict[str, list[Constraint]] = {}
    for constraint in verdict.constraints:
        if constraint.name in _CRITERIA:
            grouped.setdefault(constraint.name, []).append(constraint)
    return grouped


def _selected(regions: tuple[Region, ...]) -> dict[str, float]:
    sides = [(x1 - x0 + 1, y1 - y0 + 1) for x0, y0, x1, y1 in (r.box for r in regions)]
    fills = [r.area / (w * h) for r, (w, h) in zip(regions, sides, strict=True)]
    return {
        "component_count": len(regions),
        "max_hole_count": max((region.holes for region in regions), default=0),
        "mean_fill_ratio": mean(fills),
        "mean_aspect_ratio": mean(max(w / h, 1 / (w / h)) for w, h in sides),
        "mean_square_score": mean(region.shape_scores["square"] for region in regions),
    }


def _prefixed(score: float, figures: dict[str, float], rules: Rules) -> Details:
    if rules == "sound":  # under the published rules the keys must be VVRBench's and no others
        figures = figures | {"sound_rules": 1}
    return {PREFIX: [score]} | {f"{PREFIX}_{key}": [float(x)] for key, x in figures.items()}
