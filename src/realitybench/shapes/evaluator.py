"""The files and figures of VVRBench's own evaluator, for `vvr-bench-evaluate`."""

import json
import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from realitybench.core.errors import InputError, name_some
from realitybench.core.io.digests import code_sha256
from realitybench.core.io.images import UnreadableImage
from realitybench.core.io.tables import Row
from realitybench.core.run.imported import Answers
from realitybench.core.types import Response
from realitybench.core.workers.pool import WorkerDied, work_through
from realitybench.shapes.datasets import PublishedSet, task_table
from realitybench.shapes.rules.details import PREFIX
from realitybench.shapes.task import vocabulary as words
from realitybench.shapes.task.model import InvalidTask
from realitybench.shapes.task.parsing import parse_task
from realitybench.shapes.verification import score_image_spec

log = logging.getLogger(__name__)

EVALUATOR_VERSION = "1.4.2"
# The SHA-256 of VVRBench's frozen verifier, whose behaviour ours reproduces.
RULES_SHA256 = "2c3661be030c078e69c53284949524b4473150c67fd23bb294ffaafd7fa64f77"
TAXONOMY = "grounding-cardinality-spatial-size-topology-v1"
UNPINNED = "not VVR-Bench (unpinned data)"

Record = dict[str, Any]


class Example(NamedTuple):
    id: str
    task: str
    columns: Record  # what its line of per_example.jsonl takes from the task file


def read_examples(path: Path) -> list[Example]:
    examples = [_example(row) for row in task_table(path)]
    if repeated := [name for name, n in Counter(e.id for e in examples).items() if n > 1]:
        log.warning("%s repeats ids, and each row is scored: %s", path, name_some(repeated))
    return examples


def _example(row: Row) -> Example:
    name, criteria, spec = row.text("id"), row.names("active_criteria"), row.json("task")
    if not criteria:
        raise row.error(f"{name} has no active_criteria")
    if unknown := [criterion for criterion in criteria if criterion not in words.FAMILY_OF]:
        raise row.error(f"{name} has the active criterion {unknown[0]!r}, which is in no family")
    try:
        present = parse_task(spec).criteria
    except InvalidTask as error:
        log.warning("%s: %s scores 0: %s", row.place, name, error)
        present = criteria
    except InputError as error:
        raise row.error(f"{name}: {error}") from None
    if absent := [c for c in criteria if c in words.RELATIONS and c not in present]:
        raise row.error(f"{name} has the active criterion {absent[0]!r}, but no such relation")
    families = words.families_of(criteria)
    columns = {
        "id": name,
        "prompt": str(row.cells.get("prompt", "")),
        "difficulty_bin": row.integer("difficulty_bin"),
        "active_criteria": criteria,
        "construction_groups": row.names("active_families"),
        "construction_tier": row.cells.get("tier"),
        "active_families": families,
        "family_count": len(families),
        "tier": words.tier_of(families),
    }
    return Example(name, json.dumps(spec, separators=(",", ":"), default=str), columns)


def score_examples(
    examples: Iterable[Example], answers: Answers, workers: int
) -> Iterator[tuple[Example, Record | str]]:
    """Each example's line of per_example.jsonl, or the reason why it has none."""
    jobs = ((example, answers[example.id]) for example in examples)
    for (example, answer), done in work_through(_score, jobs, workers):
        yield example, f"{answer.image!s}: {done}" if isinstance(done, WorkerDied) else done


def _score(job: tuple[Example, Response]) -> Record | str:
    example, answer = job
    if answer.image is None:
        return str(answer.detail)
    try:
        dense, details = score_image_spec(answer.image, example.task)
    except UnreadableImage as error:
        return str(error)
    figures = {key.removeprefix(f"{PREFIX}_"): value for key, (value,) in details.items()}

    def credit(criterion: str) -> float:
        default = figures["layout_score"] if criterion in words.LAYOUT_CRITERIA.values() else 0.0
        return figures.get(f"predicate_{criterion}", default)

    criteria = example.columns["active_criteria"]
    strict = {c: figures[key] for c in criteria if (key := f"predicate_{c}_strict") in figures}
    by_family = _Means()
    for criterion in criteria:
        by_family.add({words.FAMILY_OF[criterion]: credit(criterion)})
    return {
        **example.columns,
        "dense_vvr": dense,
        **{key: figures[key] for key in ("strict", "valid_spec", "extra_components")},
        "predicate_scores": {criterion: credit(criterion) for criterion in criteria},
        "predicate_strict": strict,
        "family_scores": by_family.means(),
    }


class _Means:
    def __init__(self) -> None:
        self.sums: defaultdict[str, float] = defaultdict(float)
        self._counts: Counter[str] = Counter()

    def add(self, values: Mapping[str, float]) -> None:
        for key, value in values.items():
            self.sums[key] += value
            self._counts[key] += 1

    def means(self) -> dict[str, float]:
        return {key: total / self._counts[key] for key, total in self.sums.items()}


_TABLES: dict[str, Callable[[Record], Mapping[str, float]]] = {
    "strict_by_difficulty": lambda r: {str(r["difficulty_bin"]): r["strict"]},
    "strict_by_criterion": lambda r: r["predicate_strict"],
    "by_difficulty": lambda r: {str(r["difficulty_bin"]): r["dense_vvr"]},
    "by_tier": lambda r: {r["tier"]: r["dense_vvr"]},
    "by_criterion": lambda r: r["predicate_scores"],
    "by_family": lambda r: r["family_scores"],
}


class Totals:
    """The running sums behind summary.json."""

    def __init__(self) -> None:
        self.evaluated = 0
        self.missing_ids: list[str] = []
        self._overall = _Means()
        self._tables = {name: _Means() for name in _TABLES}

    def add(self, record: Record) -> None:
        self.evaluated += 1
        self._overall.add({key: record[key] for key in ("strict", "dense_vvr")})
        for name, values in _TABLES.items():
            self._tables[name].add(values(record))

    def summary(self, published: PublishedSet, data_sha256: str) -> Record:
        overall, expected = self._overall.means(), self.evaluated + len(self.missing_ids)
        passes = self._overall.sums.get("strict", 0.0)
        tables = {name: table.means() for name, table in self._tables.items()}
        families = tables["by_family"].values()
        return {
            "benchmark": published.benchmark if data_sha256 == published.sha256 else UNPINNED,
            "config": published.config,
            "version": published.version,
            "evaluator_version": EVALUATOR_VERSION,
            "data_sha256": data_sha256,
            "verifier_sha256": code_sha256(__name__),
            "rules_sha256": RULES_SHA256,
            "taxonomy": TAXONOMY,
            "expected": expected,
            "evaluated": self.evaluated,
            "missing": len(self.missing_ids),
            "missing_ids": self.missing_ids,
            "dense_vvr": overall.get("dense_vvr"),
            "strict_accuracy": overall.get("strict"),
            "strict_accuracy_missing_as_failure": passes / expected if expected else None,
            "family_macro": sum(families) / len(families) if families else None,
            **tables,
        }
