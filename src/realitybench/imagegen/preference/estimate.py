"""Work out each image's chance of being preferred, and grade the runs again with it."""

import os
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from realitybench.core.errors import InputError, name_some
from realitybench.core.progress import Progress
from realitybench.core.run.calls import Calls, Models
from realitybench.core.run.scoring import regrade, reopened
from realitybench.core.store.manifest import short_hash
from realitybench.core.summary import Summary
from realitybench.core.types import Item, Request, Response, Slot
from realitybench.imagegen.preference import hpsv3, pairs
from realitybench.imagegen.preference.field import Key, RatedRun, Values
from realitybench.imagegen.preference.logits import read_logits
from realitybench.imagegen.preference.reference import Reference
from realitybench.imagegen.setup import Preference
from realitybench.imagegen.suite import Imagegen
from realitybench.imagegen.verdicts import may_yet_answer

Asked = Mapping[Any, tuple[Slot, Item]]  # by any name: an image's slot, and the question about it
Ask = Callable[[RatedRun, Asked], dict[Any, Response]]


@dataclass(frozen=True)
class PreferenceOptions:
    """The source is the logits, or else the judge, or else HPSv3."""

    runs: Sequence[Path]
    logits: Path | None = None
    by_judge: bool = False
    reference: Path | None = None
    save_reference: Path | None = None
    data: str | None = None

    def __post_init__(self) -> None:
        if self.logits and self.by_judge:
            raise InputError("give --logits or --judge, and not both")
        if self.by_judge and (self.reference or self.save_reference):
            raise InputError("a judge compares the runs' images, and a reference holds only logits")
        if self.reference and self.save_reference:
            raise InputError("give --reference or --save-reference, and not both")
        if self.save_reference and self.save_reference.exists():
            Reference.read(self.save_reference, "a reference file, and would be overwritten")
        if len(set(map(os.path.realpath, self.runs))) < len(self.runs):
            raise InputError("a run is named twice")
        if len(self.runs) < 2 and not self.reference:
            raise InputError("Preference is relative: name two or more runs, or give --reference")


class PreferenceResult(NamedTuple):
    source: str
    reference: str
    remarks: Sequence[str]
    summaries: Sequence[Summary]
    cost: float  # of this attempt


class Unfinished(Exception):
    """Some replies are outstanding. Those that came are stored."""


def add_preference(plan: PreferenceOptions, models: Models, progress: Progress) -> PreferenceResult:
    if not plan.by_judge:
        models = Models(
            judges={hpsv3.NAME: hpsv3.Hpsv3()}, limits=replace(models.limits, concurrency=1)
        )
    spent: list[float] = []  # in each run
    saved = Reference.read(plan.reference, "a reference file") if plan.reference else None
    with ExitStack() as stack:
        field = [
            RatedRun.of(
                stack.enter_context(
                    reopened(Imagegen(), run, plan.data, Models(judge_prices=models.judge_prices))
                )
            )
            for run in plan.runs
        ]
        if len({run.folder.items.digest for run in field}) > 1:
            raise InputError("these are runs of different prompts, so they make no field")
        ask = partial(_ask, models, spent, progress)
        if plan.by_judge:
            basis, chances = _by_pairs(field, ask, *models.identities.values())
        else:
            basis, chances = _by_logits(field, ask, plan, saved)
        for run, found in zip(field, chances, strict=True):
            if not found:
                cause = " ".join(
                    [f"no image of {run.folder.path} could be compared.", *basis.remarks]
                )
                raise InputError(cause)

    summaries = []
    for run, found in zip(field, chances, strict=True):
        by_image: dict[str, dict[str, float | None]] = defaultdict(dict)
        for key, image in run.images.items():
            by_image[key[0]][image.name] = found.get(key, by_image[key[0]].get(image.name))
        suite = Imagegen()
        suite.preference = basis.model_copy(update={"chances": dict(by_image)})
        with reopened(suite, run.folder.path, plan.data, Models()) as folder:
            summaries.append(regrade(folder, 1, Progress(), again=True))
    return PreferenceResult(basis.source, basis.reference, basis.remarks, summaries, sum(spent))


def _ask(
    models: Models, spent: list[float], progress: Progress, run: RatedRun, asked: Asked
) -> dict[Any, Response]:
    """Each reply is stored with the run that it is about. The cost cap is over all the runs."""

    def consult(name: Any) -> Response:
        slot, question = asked[name]
        return calls.judge(identity, slot).respond(Request(question))

    (identity,), store = models.identities.values(), run.folder.responses
    stage, replies = f"Rating {run.model}", {}
    progress.start(stage, len(asked))
    with closing(Calls(store, models, exempt=store.spent - sum(spent))) as calls:
        for name, reply in calls.each(consult, asked):
            replies[name] = reply
            progress.advance(stage, calls.budget.spent)
    spent.append(calls.budget.spent - sum(spent))
    if calls.stopped:
        raise Unfinished(calls.stopped)
    if failed := [reply for reply in replies.values() if may_yet_answer(reply)]:
        raise Unfinished(f"{len(failed):,} calls failed: {failed[0].detail}")
    return replies


def _by_logits(
    field: Sequence[RatedRun], ask: Ask, plan: PreferenceOptions, saved: Reference | None
) -> tuple[Preference, Sequence[Values]]:
    source, logits = read_logits(plan.logits, field) if plan.logits else (hpsv3.NAME, [])
    if saved:
        saved.check_fits(source, field[0])
    logits = logits or [_hpsv3_logits(run, ask) for run in field]
    reference = saved or Reference.of(source, field, logits)
    if plan.save_reference and reference.prompts:
        reference.write(plan.save_reference)
    against = f"the field of {name_some(reference.field, 12)}"
    basis = Preference(
        source=reference.source,
        reference=f"{plan.reference.name}, {against}" if plan.reference else against,
        reference_id=reference.id,
        chances={},
        remarks=[f"The logits were read from {plan.logits.name}."] if plan.logits else [],
    )
    return basis, [reference.chances(run) for run in logits]


def _hpsv3_logits(run: RatedRun, ask: Ask) -> dict[Key, float]:
    asked = {
        key: (run.slot(key), Item(key[0], run.items[key[0]].prompt, images=(image,)))
        for key, image in run.images.items()
    }
    return {key: float(str(reply.text)) for key, reply in ask(run, asked).items()}


def _by_pairs(
    field: Sequence[RatedRun], ask: Ask, judge: Mapping[str, Any]
) -> tuple[Preference, Sequence[Values]]:
    replies: dict[pairs.Pair, Response] = {}
    for first, run in enumerate(field):
        asked = pairs.questions(field, first)
        replies |= ask(run, {pair: (run.slot(pair[0]), item) for pair, item in asked.items()})
    chances, remark = pairs.chances(len(field), replies)
    images = sorted(sorted(image.name for image in run.images.values()) for run in field)
    basis = Preference(
        source=f"the judge {judge['model']}, asked about pairs in both orders",
        reference=f"the field of {name_some(sorted(run.model for run in field), 12)}",
        reference_id=short_hash({"judge": judge, "as": pairs.INSTRUCTION, "of": images}),
        chances={},
        remarks=[remark],
    )
    return basis, chances
