"""The shapes suite, as the harness sees it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from realitybench.core.io.images import ImageLike, open_image
from realitybench.core.progress import Progress
from realitybench.core.run.selection import Selection
from realitybench.core.statistics import by_tag, mean_score
from realitybench.core.suite import Identities, Proof, Suite
from realitybench.core.types import (
    Check,
    Estimate,
    Figures,
    Grade,
    Item,
    ItemSet,
    Request,
    Response,
    Scored,
)
from realitybench.core.workers.pool import WorkerDied, work_through
from realitybench.shapes import baselines
from realitybench.shapes.datasets import DEFAULT_SET, PinnedSet, generate_set, read_items
from realitybench.shapes.options import Options as ShapesOptions
from realitybench.shapes.overlay import draw_overlay
from realitybench.shapes.rules.details import by_criterion
from realitybench.shapes.rules.verdict import Constraint, Rules, Verdict
from realitybench.shapes.selfcheck import prove
from realitybench.shapes.task.vocabulary import FAMILIES, FAMILY_OF
from realitybench.shapes.verification import verify

STRICT, DENSE, PART = "strict_accuracy", "dense_score", "part_passes"
SOUND = "sound_accuracy"  # stands beside an accuracy under the published rules
MOST_BOXES = 50  # kept as evidence for one check; a checkerboard has thousands
_NOTES = {
    "sound": "Graded by the sound rules.",
    "published": "Graded by VVRBench's published rules, which pass many wrong pictures.",
}

_ORDER = {name: place for place, name in enumerate([*FAMILIES, *FAMILY_OF])}


class Shapes(Suite):
    name = "shapes"
    profile = "realitybench.shapes.profile:PROFILE"
    training = "realitybench.shapes.reward.training:ShapesTraining"
    medium = "image"
    max_tokens = 8192
    headline: tuple[str, ...] = (STRICT,)
    percentages: tuple[str, ...] = (SOUND,)
    labels: Mapping[str, str] = {
        STRICT: "Strict accuracy",
        SOUND: "Strict accuracy under the sound rules",
        DENSE: "Dense score (partial credit, not an accuracy)",
        PART: "This part passes",
    }
    baselines: Mapping[str, Callable[[Request], Response]] = {
        "oracle": baselines.oracle,
        "blank": baselines.blank,
        "scatter": baselines.scatter,
    }
    Options = ShapesOptions
    options: ShapesOptions

    @property
    def rules(self) -> Rules:
        return self.options.rules or "sound"

    @property
    def grader(self) -> Mapping[str, str]:
        return {**super().grader, "rules": self.rules}

    def in_run(self, items: ItemSet, named: Identities, kept: Mapping[str, Any]) -> Self:
        usual = "published" if isinstance(items, PinnedSet) else "sound"
        return self.with_options({"rules": self.options.rules or kept.get("rules", usual)})

    def items(self, data: str | None) -> ItemSet:
        return read_items(DEFAULT_SET if data is None else data)

    def grade(self, item: Item, response: Response) -> Grade:
        if response.image is None:  # a text model answered, but not with a drawing
            parts = (*item.tags["family"], *item.tags["criterion"])
            check = Check("picture", False, "a picture", response.detail or "only text")
            return Grade(dict.fromkeys((*self._metrics, *parts), 0.0), [check])
        image = (
            open_image(response.image)
            if isinstance(response.image, bytes | Path)
            else response.image
        )
        verdict = verify(image, item.truth, rules=self.rules)
        scores = self._scores(item, image, verdict)
        return Grade(scores, self._checks(verdict), reward=verdict.training_reward)

    def _checks(self, verdict: Verdict) -> list[Check]:
        return [_check(constraint) for constraint in verdict.constraints]

    def _scores(self, item: Item, image: ImageLike, verdict: Verdict) -> dict[str, float]:
        scores = {STRICT: float(verdict.passed), DENSE: verdict.dense}
        if SOUND in self._metrics:
            scores[SOUND] = float(verify(image, item.truth, rules="sound").passed)
        for criterion, constraints in by_criterion(verdict).items():
            scores[criterion] = passed = float(all(c.passed for c in constraints))
            if family := FAMILY_OF.get(criterion):
                scores[family] = min(passed, scores.get(family, 1.0))
        return scores

    def feedback(self, item: Item, grade: Grade) -> str | None:
        faults = [
            f"- I asked for {check.expected}. What I see: {check.observed.partition(' [')[0]}."
            for check in grade.checks
            if not check.passed and check.evidence.get("decisive", True)
        ]
        lines = ["This is not right yet.", *dict.fromkeys(faults), "Draw the whole picture again."]
        return "\n".join(lines) if faults else None

    def generate(self, out: Path, progress: Progress, **options: Any) -> dict[str, Any]:
        return generate_set(out, progress, **options)

    def summarize(self, scored: Sequence[Scored]) -> Figures:
        tables = {tag: _breakdown(scored, tag) for tag in ("complexity", "family", "criterion")}
        graded = [one for one in scored if DENSE in one.scores]  # earlier versions lack SOUND
        names = [name for name in self._metrics if all(name in one.scores for one in graded)]
        metrics = {name: mean_score(scored, name) for name in names}
        breakdowns = {tag: rows for tag, rows in tables.items() if rows}
        return Figures(metrics, breakdowns, notes=[_NOTES[self.rules]])

    def illustrate(self, item: Item, response: Response) -> bytes | None:
        if response.image is None:
            return None
        verdict = verify(response.image, item.truth, rules=self.rules)
        return draw_overlay(response.image, verdict, item.prompt)

    def selfcheck(
        self, data: str | None, selection: Selection, workers: int, progress: Progress
    ) -> Iterator[Proof]:
        """Under both rule sets, whichever was chosen."""
        items = selection.items(self.items(data))
        progress.start("Proving", len(items))
        for item, proofs in work_through(prove, items, min(workers, len(items))):
            if isinstance(proofs, WorkerDied):
                proofs = [Proof(item.id, None, str(proofs))]
            yield from proofs
            progress.advance("Proving")

    @property
    def _metrics(self) -> tuple[str, ...]:
        return (STRICT, DENSE) if self.rules == "sound" else (STRICT, SOUND, DENSE)


def _check(constraint: Constraint) -> Check:
    evidence = {
        "credit": constraint.credit,
        "decisive": constraint.decisive,
        "boxes": [region.box for region in constraint.regions[:MOST_BOXES]],
    }
    return Check(
        constraint.name, constraint.passed, constraint.expected, constraint.observed, evidence
    )


def _breakdown(scored: Sequence[Scored], tag: str) -> dict[str, dict[str, Estimate]]:
    groups = by_tag(scored, tag)
    if tag == "complexity":
        return {v: {STRICT: mean_score(groups[v], STRICT)} for v in sorted(groups, key=float)}
    return {
        value: {STRICT: mean_score(groups[value], STRICT), PART: mean_score(groups[value], value)}
        for value in sorted(groups, key=lambda value: (_ORDER.get(value, len(_ORDER)), value))
    }
