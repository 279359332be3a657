"""Whether one run is really better than another, judged on the items that both have scored."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from realitybench.core.derived import Answers, Formula, Scores, paired_derived
from realitybench.core.errors import InputError
from realitybench.core.grading import SCORED
from realitybench.core.registry import load_suite
from realitybench.core.run.costs import Prices
from realitybench.core.run.gradings import current_grades, stored_summary
from realitybench.core.run.manifest import Manifest
from realitybench.core.run.responses import Responses
from realitybench.core.statistics import SIGNIFICANCE, paired_test
from realitybench.core.summary import too_little
from realitybench.core.types import Estimate


@dataclass(frozen=True)
class Difference:
    label: str
    a: float
    b: float
    lead: Estimate  # of A over B
    p_value: float
    items_won: tuple[int, int] | None  # None for a metric that no single item has

    @property
    def is_real(self) -> bool:
        return self.p_value < SIGNIFICANCE

    @property
    def in_words(self) -> str:
        if self.items_won == (0, 0):
            return "There is no difference: the two scored the same on every item."
        odds = f"p = {self.p_value:.2g}" if self.p_value >= 0.001 else "p < 0.001"
        if self.is_real:
            better = "A" if self.lead.value > 0 else "B"
            return (
                f"The difference is real: {better} is better, by more than chance gives ({odds})."
            )
        return f"The difference may be chance ({odds}): these items cannot tell which is better."


@dataclass(frozen=True)
class Comparison:
    suite: str
    models: tuple[str, str]
    items: int
    differences: Mapping[str, Difference]
    notes: list[str]

    def as_json(self) -> dict[str, Any]:
        metrics = {
            name: {
                "a": d.a,
                "b": d.b,
                "difference": d.lead.value,
                "interval": [d.lead.low, d.lead.high],
                "p_value": d.p_value,
                "real": d.is_real,
                "verdict": d.in_words,
            }
            for name, d in self.differences.items()
        }
        sides = dict(zip("ab", self.models, strict=True))
        return {"suite": self.suite, **sides, "items": self.items, **metrics, "notes": self.notes}


def compare(a: Path, b: Path) -> Comparison:
    first, second = Manifest.read(a), Manifest.read(b)
    for key, what in (("suite", "suites"), ("items", "item sets")):
        if first.identity[key] != second.identity[key]:
            raise InputError(f"{a} and {b} are runs of different {what}, so they have no pairs")
    suite = load_suite(first.identity["suite"])
    for grading in filter(None, (first.grading, second.grading)):
        if all(stored_summary(run, grading) for run in (a, b)):
            break
    else:
        raise InputError(
            f"{a} and {b} were not graded alike; run 'realitybench score {suite.name}' on each"
        )

    left, right = (graded_answers(run, grading) for run in (a, b))
    pairs = [(left[name], right[name]) for name in left if name in right]
    if not pairs:
        raise InputError(f"no item is scored in both {a} and {b}")
    found = {
        name: difference(suite.labels[name], name, suite.formulas.get(name), pairs)
        for name in suite.headline
    }
    differences = {name: one for name, one in found.items() if one}

    notes = []
    for label, run, graded in (("A", a, left), ("B", b, right)):
        if Manifest.read(run).grading != grading:
            notes.append(f"{label} is taken under an earlier grading, which both runs share.")
        summary = stored_summary(run, grading) or {}
        if cause := too_little(summary["scored"], summary["total"], summary):
            notes.append(
                f"In {label}, only {cause}, so it stays out of rankings: what it left unanswered "
                "may be what it finds hard."
            )
        if len(graded) > len(pairs):
            notes.append(f"Left out: {len(graded) - len(pairs):,} scored only in {label}.")
    models = (_name(first), _name(second))
    return Comparison(suite.name, models, len(pairs), differences, notes)


def _name(run: Manifest) -> str:
    variant = run.identity.get("variant")
    return str(run.identity["model"]) + (f", variant {variant}" if variant else "")


def graded_answers(run: Path, grading: str) -> dict[str, Answers]:
    """By item, the scores of its repeats."""
    repeats: defaultdict[tuple[str, str], dict[int, Scores]] = defaultdict(dict)
    for record in current_grades(run, grading, Responses(run, Prices())):
        if record["status"] == SCORED:
            repeats[record["item"], record["cluster"]][record["repeat"]] = record["scores"]
    return {item: (cluster, list(by.values())) for (item, cluster), by in repeats.items()}


def difference(
    label: str, name: str, formula: Formula | None, pairs: Sequence[tuple[Answers, Answers]]
) -> Difference | None:
    """Without a formula, the metric is the mean of a score. None if a side has no value."""
    if formula:
        sides = [a for a, _ in pairs], [b for _, b in pairs]
        tested = paired_derived(*sides, formula)
        return Difference(label, *tested, None) if tested else None
    means = []
    for (cluster, left), (_, right) in pairs:
        a, b = ([scores[name] for scores in side if name in scores] for side in (left, right))
        if a and b:
            means.append((cluster, fmean(a), fmean(b)))
    if not means:
        return None
    leads = [(cluster, x - y) for cluster, x, y in means]
    signs = Counter((lead > 0) - (lead < 0) for _, lead in leads)
    first, second = fmean(x for _, x, _ in means), fmean(y for _, _, y in means)
    return Difference(label, first, second, *paired_test(leads), (signs[1], signs[-1]))
