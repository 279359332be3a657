"""Read a run's summary and scores without opening it for writing.

A grading of format 1 left non-answers out of its figures. It is summed up again from its grades.
"""

import logging
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from realitybench.core.errors import InputError, first_line
from realitybench.core.formulas import Answers, Scores
from realitybench.core.registry import load_suite
from realitybench.core.run.grading import Result
from realitybench.core.store.folder import kept_setup
from realitybench.core.store.gradings import counted, final_grades, read_summary
from realitybench.core.store.journal import Record
from realitybench.core.store.manifest import Manifest
from realitybench.core.store.responses import Responses
from realitybench.core.suite import Suite
from realitybench.core.summary import FORMAT, NO_VERDICT, NON_ANSWERS, is_non_answer, summarize
from realitybench.core.types import ItemSet

log = logging.getLogger(__name__)

_SCORE_AGAIN = (
    "An earlier version graded it, and its items are not at hand. "
    "'realitybench score {} RUN --data SET' grades it again at no cost."
)
_COUNTING = ("status", "scores", "forfeit", "cluster")
_FIGURES = ("intervals", "headline", "answered_only", "ranges", "by", "rankable", "not_ranked")


def stored_summary(run: Path, grading: str) -> Record | None:
    """In today's format."""
    summary = read_summary(run, grading)
    if not summary or summary["format"] == FORMAT:
        return summary
    as_wrong = summary.pop("non_answers_as_wrong", {})
    try:
        return {**summary, **_summed_up_again(run, grading, summary), "format": FORMAT}
    except Exception as error:  # an outside suite may raise anything
        log.debug("%s cannot be summed up again: %s", run, first_line(error))
    return {**summary, **_from_figures(summary, as_wrong), "format": FORMAT}


def graded_answers(run: Path, grading: str) -> dict[str, Answers]:
    """By item, the scores that its repeats count with."""
    grades = {
        (grade["item"], grade["repeat"]): {k: grade[k] for k in _COUNTING if k in grade}
        for _, grade in final_grades(run, grading, Responses(run))
    }
    lacking = [
        (item, grade)
        for (item, _), grade in grades.items()
        if is_non_answer(grade["status"], grade["scores"]) and "forfeit" not in grade
    ]
    if lacking:
        suite, items = _as_graded(run, grading)
        by_id = {item.id: item for item in items.items}
        for item, grade in lacking:
            grade["forfeit"] = suite.forfeit(by_id[item])
    repeats: defaultdict[tuple[str, str], list[Scores]] = defaultdict(list)
    for (item, _), grade in grades.items():
        if (scores := counted(grade)) is not None:
            repeats[item, grade["cluster"]].append(scores)
    return {item: (cluster, scores) for (item, cluster), scores in repeats.items()}


def _as_graded(run: Path, grading: str) -> tuple[Suite, ItemSet]:
    manifest = replace(Manifest.read(run), grading=grading)
    suite = load_suite(manifest.identity["suite"])
    try:
        items = suite.items(manifest.data)
    except InputError:
        items = None
    if not items or items.digest != manifest.identity["items"]:
        raise InputError(f"{run}: {_SCORE_AGAIN.format(suite.name)}")
    return suite.in_run(items, {}, kept_setup(suite, run, manifest)), items


def _summed_up_again(run: Path, grading: str, summary: Record) -> Record:
    suite, items = _as_graded(run, grading)
    results = {
        (grade["item"], grade["repeat"]): Result(grade["status"], grade["scores"])
        for _, grade in final_grades(run, grading, Responses(run))
    }
    manifest = Manifest.read(run)
    manifest.selections = manifest.selections[: manifest.summed_up]
    slots = manifest.slots(items)
    again = summarize(suite, "", items, ((s, results.get(s.key[:2])) for s in slots)).as_json()
    return {name: again[name] for name in (*again["intervals"], *_FIGURES)} | {"served": {}}


def _from_figures(summary: Record, as_wrong: Mapping[str, float]) -> Record:
    """Without the items. Where there are non-answers, only the headline's value is known."""
    figures = {name: summary[name] for name in summary["intervals"]}
    known = {"headline": list(as_wrong), "answered_only": figures, "served": {}}
    if summary["rankable"] and not any(map(summary.get, (*NON_ANSWERS, NO_VERDICT))):
        return {**known, "not_ranked": None}
    unranked = {"rankable": False, "not_ranked": _SCORE_AGAIN.format(summary["suite"])}
    if not any(map(summary.get, (*NON_ANSWERS, NO_VERDICT))):
        return {**known, **unranked}
    intervals = dict.fromkeys(as_wrong, (0.0, 1.0))
    return {**known, **unranked, **as_wrong, "intervals": intervals, "by": {}, "ranges": {}}
