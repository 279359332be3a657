"""A review as a run, which gives it the runner's resume, pace and cost controls."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from realitybench.core.errors import InputError
from realitybench.core.files import safe_name
from realitybench.core.run.folder import read_if_same
from realitybench.core.run.manifest import identify, short_hash
from realitybench.core.run.runner import Run
from realitybench.core.selection import Selection
from realitybench.core.suite import Suite
from realitybench.core.types import Figures, Grade, Item, ItemSet, Medium, Model, Response, Scored
from realitybench.photo.review.survey import Photo


class Review(Suite):
    """With no truth there is nothing to grade: the findings are read from the replies."""

    name = "review"
    medium: Medium = "text"
    max_tokens = 8192
    headline: tuple[str, ...] = ()

    @property
    def grader(self) -> Mapping[str, str]:
        return {}

    def items(self, data: str | None) -> ItemSet:
        raise InputError("a review has no item set")

    def grade(self, item: Item, response: Response) -> Grade:
        return Grade()

    def summarize(self, scored: Sequence[Scored]) -> Figures:
        return Figures({})


class _Questions(ItemSet):
    """Each id stands for its photo and prompt, so the run stays the same as photos come and go."""

    digest = "any photos"


def review_folder(photos: Path, model: Model, out: Path | None) -> Path:
    """Refuses one that holds something else, before any photo is read."""
    photos = photos.resolve()
    identity = identify(Review.name, _Questions("", []), model.identity)
    code = short_hash({**identity, "photos": str(photos)})
    out = out or Path("reviews", f"{safe_name(photos.name)}-{safe_name(identity['model'])}-{code}")
    if photos.is_relative_to(out.resolve()):
        raise InputError(f"{out} holds the photos; give the review a folder of its own")
    read_if_same(out, identity)
    return out


def plan_review(photos: Iterable[Photo], model: Model, limit: int | None, out: Path) -> Run | None:
    """None if there is no photo to ask about."""
    items = {
        question: Item(question, photo.brief.prompt, images=(photo.path,))
        for photo in photos
        if photo.brief and (question := photo.question)
    }
    questions = _Questions("", list(items.values()))
    return Run(Review(), model, questions, Selection(limit=limit), out) if items else None
