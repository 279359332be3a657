"""The page on which a person labels a sample of the runs' images, and what their labels do."""

import logging
import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

from realitybench.core.errors import InputError
from realitybench.core.io.digests import data_sha256
from realitybench.core.pages.rating import RatedImage, RatingPage, read_ratings
from realitybench.core.progress import Progress
from realitybench.core.run.calls import Models
from realitybench.core.run.scoring import regrade, reopened
from realitybench.core.summary import Summary
from realitybench.core.types import Item
from realitybench.imagegen.correction import image_key, sample_order
from realitybench.imagegen.facts import facts_in
from realitybench.imagegen.preference.field import RatedRun
from realitybench.imagegen.suite import Imagegen

log = logging.getLogger(__name__)

PAGE = RatingPage(
    title="Label images",
    noun="image",
    about="Say whether each image has everything that is asked above it. Go only by what you can "
    "see, however good or bad it looks. Label every image, in order: the hard ones count too.",
    yes="All right",
    no="Something is wrong",
    column="label",
    file="labels",
)
COLUMNS = (PAGE.column, "verdict", "passed")


@dataclass(frozen=True)
class SampledImage:
    key: str
    item: Item
    path: Path
    is_labelled: bool


def write_labelling_page(
    runs: Sequence[Path],
    data: str | None,
    count: int,
    folder: Path,
    without_metadata: Callable[[Path], bytes],
) -> tuple[Path | None, int]:
    """The page, if there is anything to label, and the number of its images.

    The runs take turns in no set order, so wherever a person stops, each run has a random sample.
    """
    samples = []
    for sample in _samples(runs, data):
        # A gap among earlier labels must be filled, however few are asked for now.
        end = max((n + 1 for n, one in enumerate(sample) if one.is_labelled), default=0)
        samples.append([None if one.is_labelled else one for one in sample[: max(count, end)]])
    wanted = {
        one.key: one
        for turn in zip_longest(*samples)
        for one in sorted(filter(None, turn), key=lambda one: one.key)
    }
    if not wanted:
        return None, 0
    images = [_shown(one) for one in wanted.values()]
    return PAGE.write(folder, data_sha256(sorted(wanted))[:16], images, without_metadata), len(
        images
    )


def add_labels(
    runs: Sequence[Path], data: str | None, labels: Path, progress: Progress
) -> list[Summary]:
    """Each run keeps those of its own images, and is graded again from its stored replies."""
    keys = [{one.key for one in sample} for sample in _samples(runs, data)]
    absent = "labels none of these runs' images; name the runs that its page was written for"
    by_image: defaultdict[str, dict[str, bool]] = defaultdict(dict)
    for rater, ratings in read_ratings([labels], set().union(*keys), COLUMNS, absent).items():
        for key, label in ratings.items():
            by_image[key][Path(rater).name or rater] = (
                label  # a file's name may stand for its rater
            )
    summaries = []
    for run, own in zip(runs, keys, strict=True):
        suite = Imagegen()
        suite.new_labels = {key: raters for key, raters in by_image.items() if key in own}
        if not suite.new_labels:
            log.warning("%s labels no image of %s", labels, run)
        with reopened(suite, run, data, Models()) as folder:
            summaries.append(regrade(folder, 1, progress, again=True))
    return summaries


def _samples(runs: Sequence[Path], data: str | None) -> list[list[SampledImage]]:
    """For each run, one image of each prompt, in the order in which they are labelled."""
    if len(set(map(os.path.realpath, runs))) < len(runs):
        raise InputError("a run is named twice")
    samples = []
    for path in runs:
        with reopened(Imagegen(), path, data, Models()) as folder:
            run, labelled = RatedRun.of(folder), folder.suite.setup["labels"]
        firsts = {name: image for (name, _), image in sorted(run.images.items(), reverse=True)}
        if not firsts:
            raise InputError(f"{path} has no image to label")
        items = sorted(map(run.items.__getitem__, firsts), key=sample_order)
        keyed = ((image_key(item, firsts[item.id]), item) for item in items)
        samples.append([SampledImage(k, item, firsts[item.id], k in labelled) for k, item in keyed])
    return samples


def _shown(image: SampledImage) -> RatedImage:
    """The person is held to what the judge was asked, and not to the rest of the prompt."""
    if facts := facts_in(image.item):
        points = [(fact.question, fact.answer) for fact in facts]
        return RatedImage(image.key, image.path, "Is every answer right?", "", points)
    return RatedImage(image.key, image.path, "Is the answer yes?", image.item.truth)
