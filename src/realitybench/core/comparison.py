"""Whether one run is really better than another, judged on the items that both have scored."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from realitybench.core.errors import InputError
from realitybench.core.formulas import Answers
from realitybench.core.paired import (
    SIGNIFICANCE,
    Difference,
    allowing_for_each_other,
    difference,
    least_p_value,
)
from realitybench.core.registry import load_suite
from realitybench.core.store.gradings import read_summary
from realitybench.core.store.manifest import Manifest
from realitybench.core.store.summaries import graded_answers, stored_summary
from realitybench.core.summary import DECIDED_BY, UNFINISHED


@dataclass(frozen=True)
class Comparison:
    suite: str
    models: tuple[str, str]
    items: int
    differences: Mapping[str, Difference]
    notes: list[str]
    doubts: list[str]  # why a regression may have gone unseen

    @property
    def worse(self) -> list[str]:
        """The metrics on which A, the new run, really is."""
        return [name for name, difference in self.differences.items() if difference.is_worse]

    @property
    def no_worse(self) -> bool:
        return not (self.worse or self.doubts)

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
        gate = {"worse": self.worse, "doubts": self.doubts, "no_worse": self.no_worse}
        found = {"suite": self.suite, **sides, "items": self.items, **metrics}
        return {**found, **gate, "notes": self.notes}


def compare(a: Path, b: Path, corrected: bool = True) -> Comparison:
    """A caller that makes more tests corrects for all of them by itself."""
    first, second = Manifest.read(a), Manifest.read(b)
    for key, what in (("suite", "suites"), ("items", "item sets")):
        if first.identity[key] != second.identity[key]:
            raise InputError(f"{a} and {b} are runs of different {what}, so they have no pairs")
    for run in (run for run, manifest in ((a, first), (b, second)) if not manifest.grading):
        raise InputError(f"{run} is unfinished, and has no summary; resume it or score it")
    suite = load_suite(first.identity["suite"])
    for grading in filter(None, (first.grading, second.grading)):
        if all(read_summary(run, grading) for run in (a, b)):
            break
    else:
        raise InputError(
            f"{a} and {b} were not graded alike; run 'realitybench score {suite.name}' on each"
        )

    left, right = (graded_answers(run, grading) for run in (a, b))
    pairs = pairs_of(left, right)
    if not (shared := len(left.keys() & right.keys())):
        raise InputError(f"no item is graded in both {a} and {b}")
    summaries = [stored_summary(run, grading) or {} for run in (a, b)]
    has_a, has_b = (summary.get("intervals", {}).keys() for summary in summaries)
    tested = suite.compared_by(has_a & has_b)
    found = {
        name: difference(suite.labels[name], name, suite.formulas.get(name), pairs)
        for name in (tested if pairs else ())
    }
    differences = {
        name: one.turned() if name in suite.lower_is_better else one
        for name, one in found.items()
        if one
    }
    notes, doubts = [], [] if differences else ["No metric could be tested."]
    if corrected:
        differences = allowing_for_each_other(differences)
        if differences and least_p_value(len(pairs)) * len(differences) >= SIGNIFICANCE:
            notes.append("These are too few items for any difference to count as real.")
    for name in (n for n in suite.compared_by(has_b) if n in has_b and n not in has_a):
        doubts.append(f"A has no figure for {suite.labels[name]}, and B has.")
    for name in (name for name in suite.headline if name not in tested and name in has_a | has_b):
        shown = (f"{one[name]:.1%}" if name in one else "none" for one in summaries)
        notes.append("{}, which is not tested: A {}, B {}.".format(suite.labels[name], *shown))
    if apart := shared - len(pairs):
        notes.append(f"Left out: {apart:,} items, since different judges decided A and B.")
    for label, run, graded, summary in zip("AB", (a, b), (left, right), summaries, strict=True):
        manifest = Manifest.read(run)
        if manifest.grading != grading:
            notes.append(f"{label} is taken under an earlier grading, which both runs share.")
        if cause := summary.get("not_ranked"):
            notes.append(f"{label} stays out of rankings. {cause}")
            doubts.append(notes[-1])
        elif unfinished := sum(summary.get(status, 0) for status in UNFINISHED):
            notes.append(f"{label} is unfinished: {unfinished:,} of its answers have no grade.")
            doubts.append(notes[-1])
        elif manifest.selections[manifest.summed_up :] and manifest.summed_up is not None:
            notes.append(f"{label} is unfinished: its last attempt was interrupted.")
            doubts.append(notes[-1])
        if len(graded) > shared:
            notes.append(f"Left out: {len(graded) - shared:,} graded only in {label}.")
    models = (first.name, second.name)
    return Comparison(suite.name, models, len(pairs), differences, notes, doubts)


def pairs_of(a: Mapping[str, Answers], b: Mapping[str, Answers]) -> list[tuple[Answers, Answers]]:
    """The items that both have, less those that different judges decided, which tell of the judges.

    Non-answers have no judge. They are thinned by as much, or they alone would decide the test.
    """
    shared = [(answers, b[item]) for item, answers in sorted(a.items()) if item in b]
    names = set().union(*(scores for _, repeats in a.values() for scores in repeats))
    if not any(name.startswith(DECIDED_BY) for name in names):
        return shared
    alike = [_are_judged_alike(*pair) for pair in shared]
    share = alike.count(True) / (len(alike) - alike.count(None)) if False in alike else 1
    unjudged = [pair for pair, same in zip(shared, alike, strict=True) if same is None]
    thinned = [pair for n, pair in enumerate(unjudged) if int((n + 1) * share) > int(n * share)]
    return [pair for pair, same in zip(shared, alike, strict=True) if same] + thinned


def _are_judged_alike(*sides: Answers) -> bool | None:
    """None if a side has no judge. Scores name it, and after an @ the model that served it."""
    a, b = ({n for scores in side[1] for n in scores if n.startswith(DECIDED_BY)} for side in sides)
    if not all(any("@" in name for name in side) for side in (a, b)):
        a, b = ({name.partition("@")[0] for name in side} for side in (a, b))
    return a == b if a and b else None
