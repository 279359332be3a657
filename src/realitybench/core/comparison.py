"""Whether one run is really better than another, judged on the items that both have scored."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from realitybench.core.derived import Answers, Scores
from realitybench.core.errors import InputError
from realitybench.core.grading import SCORED
from realitybench.core.paired import Difference, difference
from realitybench.core.registry import load_suite
from realitybench.core.run.costs import Prices
from realitybench.core.run.gradings import current_grades, stored_summary
from realitybench.core.run.manifest import Manifest
from realitybench.core.run.responses import Responses
from realitybench.core.summary import too_little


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
    pairs = pairs_of(left, right)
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


def pairs_of(a: Mapping[str, Answers], b: Mapping[str, Answers]) -> list[tuple[Answers, Answers]]:
    return [(answers, b[item]) for item, answers in a.items() if item in b]
