"""A review as a run, which gives it the runner's resume, pace and cost controls."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from realitybench.core.errors import InputError
from realitybench.core.files import safe_name
from realitybench.core.run.folder import read_if_same
from realitybench.core.run.gradings import SUMMARY, grading_folder
from realitybench.core.run.manifest import Manifest, identify, short_hash
from realitybench.core.run.runner import Run
from realitybench.core.selection import Selection
from realitybench.core.suite import Suite
from realitybench.core.types import Figures, Grade, Item, ItemSet, Medium, Model, Response, Scored
from realitybench.photo.pages import check_page
from realitybench.photo.photo_folder import REVIEW_FILE
from realitybench.photo.review.findings import CSV
from realitybench.photo.review.survey import PREVIEWS, Photo, known_hashes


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
    if not read_if_same(out, identity) and known_hashes(out) is None:
        for path in filter(Path.exists, (out / name for name in (CSV, REVIEW_FILE, PREVIEWS))):
            raise InputError(f"{path} was not written by a review; choose another --out")
    check_page("review.html", out)
    return out


def drop_summary(out: Path) -> None:
    """A review has no figures, and the run's summary names the folder by its full path."""
    if grading := Manifest.read(out).grading:
        (grading_folder(out, grading) / SUMMARY).unlink(missing_ok=True)


def plan_review(photos: Iterable[Photo], model: Model, limit: int | None, out: Path) -> Run | None:
    """None if there is no photo to ask about."""
    items = {
        question: Item(question, photo.brief.prompt, images=(photo.path,))
        for photo in photos
        if photo.brief and (question := photo.question)
    }
    questions = _Questions("", list(items.values()))
    return Run(Review(), model, questions, Selection(limit=limit), out) if items else None
