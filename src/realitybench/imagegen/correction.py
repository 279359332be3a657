"""Correct the judge's pass rate by a person's labels on a random sample of the run's images.

This is prediction-powered inference. With yes-or-no verdicts, its most precise form takes the share
of right images among the labelled passes and among the labelled fails, and weighs the two by the
whole run's passes and fails. See docs/reference/imagegen.md.
"""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import astuple
from pathlib import Path
from statistics import fmean

import numpy as np

from realitybench.core.formulas import Formula, FromSample, Values, derived_score
from realitybench.core.io.digests import data_sha256
from realitybench.core.statistics import Z
from realitybench.core.summary import DECIDED_BY, MIN_COUNTED_TO_RANK
from realitybench.core.types import Estimate, Item, Scored
from realitybench.imagegen import names
from realitybench.imagegen.facts import facts_in

LEAST_LABELS = 20
_COMMAND = "'realitybench calibrate imagegen RUN'"
_UNSEEN = 1.2  # images that an interval's ends add to the labels, in all


def _capability(means: Mapping[str, Values]) -> Values:
    """Where no pass or no fail is labelled, the judge's word stands, and the interval is wide."""
    rightly_passed = means[names.CAPABILITY] * np.nan_to_num(means[names.LABEL_OF_PASSED], nan=1)
    wrongly_failed = means[names.JUDGE_FAILED] * np.nan_to_num(means[names.LABEL_OF_FAILED])
    return np.minimum(rightly_passed + wrongly_failed, 1)


FORMULAS: Mapping[str, Formula] = {
    names.CORRECTED: FromSample(_capability),
    names.OVERALL: lambda means: (means[names.CAPABILITY] + means[names.PREFERENCE]) / 2,
    names.CORRECTED_OVERALL: FromSample(lambda m: (_capability(m) + m[names.PREFERENCE]) / 2),
}


def image_key(item: Item, image: Path) -> str:
    """A label holds for one image and what was asked of it. The key names no model."""
    asked = [astuple(fact)[:2] for fact in facts_in(item)] or item.truth
    return f"i{data_sha256([asked, image.name])[:16]}"  # which no spreadsheet takes for a number


def sample_order(item: Item) -> str:
    """A fixed random order. The sample is its beginning, and so the same prompts in every run."""
    return data_sha256(["labels", item.id])


def label_scores(passed: bool, labels: Collection[bool]) -> dict[str, float]:
    """An image that raters disagree on counts by their share."""
    name = names.LABEL_OF_PASSED if passed else names.LABEL_OF_FAILED
    return {names.JUDGE_FAILED: float(not passed)} | ({name: fmean(labels)} if labels else {})


def corrected(counted: Sequence[Scored], mark: str) -> tuple[Estimate | None, list[str]]:
    """With its notes. `mark` is the score of grades made with the run's labels, if it has any."""
    judged = [one for one in counted if any(name.startswith(DECIDED_BY) for name in one.scores)]
    if not judged:
        return None, []
    if cause := _why_not(judged, mark):
        raw = "The judge’s pass rate includes its mistakes, and can be far from the truth."
        return None, [f"{raw} {cause}"]
    estimate = derived_score(counted, FORMULAS[names.CORRECTED])
    assert estimate
    passes, fails = _labels(judged)
    return estimate, [
        f"Corrected Capability rests on {len(passes) + len(fails):,} labelled images. By those, "
        f"{len(passes) - sum(passes):g} of the judge’s {len(passes):,} passes and "
        f"{sum(fails):g} of its {len(fails):,} fails were wrong. {_advice(judged, estimate)}"
    ]


def labels_to_halve(judged: Sequence[Scored], estimate: Estimate) -> int | None:
    """How many more labels. None if even one for every prompt would not do it."""
    labelled, prompts = sum(map(len, _labels(judged))), len({one.item.id for one in judged})
    widths = _widths(judged, estimate)
    return next((n for n in range(1, prompts - labelled + 1) if widths[n] <= widths[0] / 2), None)


def _widths(judged: Sequence[Scored], estimate: Estimate) -> Values:
    """The interval's likely width after each further label, up to one for every prompt.

    Labels shrink the variance within the judge's passes and fails, but not that of the prompts.
    """
    passed, strata = fmean(one.scores[names.CAPABILITY] for one in judged), _labels(judged)
    rates = [(sum(labels) + 0.5) / (len(labels) + 1) for labels in strata]
    within = sum(w * p * (1 - p) for w, p in zip((passed, 1 - passed), rates, strict=True))
    labelled, prompts = sum(map(len, strata)), len({one.item.id for one in judged})
    between = passed * (1 - passed) * (rates[0] - rates[1]) ** 2 / prompts
    labels = np.arange(labelled, max(prompts, labelled) + 1)
    widths: Values = 2 * Z * np.sqrt(between + within / labels) + _UNSEEN / labels
    return widths * (estimate.high - estimate.low) / float(widths[0])


def _advice(judged: Sequence[Scored], estimate: Estimate) -> str:
    if more := labels_to_halve(judged, estimate):
        return f"About {math.ceil(more / 10) * 10:,} more labels would halve its interval."
    widths = _widths(judged, estimate)
    halving = "Halving its interval takes about four times the prompts, and four times the labels."
    if len(widths) == 1:
        return halving
    return (
        f"The {len(widths) - 1:,} labels that are left would narrow its interval only from "
        f"{100 * widths[0]:.0f} points to about {100 * widths[-1]:.0f}. {halving}"
    )


def _why_not(judged: Sequence[Scored], mark: str) -> str:
    if not mark:
        return f"To correct it, label a sample of the images with {_COMMAND}."
    if any(mark not in one.scores for one in judged):
        return f"These grades are older than the run's labels; give those to {_COMMAND} again."
    labelled = {sample_order(one.item) for one in judged if any(_labels([one]))}
    if len(labelled) < LEAST_LABELS:
        return (
            f"Correcting it takes {LEAST_LABELS} labels, and these images have {len(labelled)}; "
            f"label more with {_COMMAND}."
        )
    last = max(labelled)
    sample = {place for one in judged if (place := sample_order(one.item)) <= last}
    if len(labelled) < MIN_COUNTED_TO_RANK * len(sample):
        return (
            f"Its labels are no random sample, since {len(sample) - len(labelled):,} images were "
            f"skipped, added or changed; label those with {_COMMAND}."
        )
    return ""


def _labels(judged: Sequence[Scored]) -> list[list[float]]:
    """Of the images that the judge passed, and of those that it failed."""
    scores = names.LABEL_OF_PASSED, names.LABEL_OF_FAILED
    return [[one.scores[name] for one in judged if name in one.scores] for name in scores]
