"""One review, from the photos' folder to its tables and its page."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from realitybench.core.errors import InputError, name_some
from realitybench.core.progress import Progress
from realitybench.core.run.calls import Models
from realitybench.core.store.folder import open_calls, read_if_same, to_ask_again
from realitybench.core.store.responses import Responses
from realitybench.core.types import Item, Slot
from realitybench.photo.briefs import review_briefs
from realitybench.photo.pages.review_page import check_pages, write_pages
from realitybench.photo.review import survey
from realitybench.photo.review.asking import AGAIN, Unasked, ask
from realitybench.photo.review.checklist import load_checklist
from realitybench.photo.review.edits import columns as col
from realitybench.photo.review.edits import released
from realitybench.photo.review.edits.kept import FILE as EDITS
from realitybench.photo.review.folder import ReviewFile, Reviews, check_folder, identity_in
from realitybench.photo.review.jobs import JobResult, judge_jobs
from realitybench.photo.review.state import ReviewState
from realitybench.photo.review.tables import JOBS, write_tables
from realitybench.photo.sets.own_benchmark import own_briefs


@dataclass(frozen=True)
class ReviewRequest:
    photos: Path
    out: Path | None = None
    table: Path | None = None
    environment: str | None = None
    briefs: Path | None = None
    checklist: Path | None = None
    limit: int | None = None
    again: Collection[str] = ()


@dataclass(frozen=True)
class ReviewOutcome:
    out: Path
    jobs: Sequence[JobResult]
    to_sort: int  # photos that the model is asked the environment of
    to_ask: int  # photos that it is asked anything about
    # The rest is not known after a dry run.
    cost: float | None = None
    stopped: str | None = None
    is_finished: bool = True
    held: Sequence[Path] = ()  # tables that another program has open


class Review:
    def __init__(self, request: ReviewRequest, models: Models, progress: Progress) -> None:
        """Finds the photos and their review, and refuses bad input. It writes nothing."""
        assert models.tested
        for what in set(request.again) - set(AGAIN):
            raise InputError(f"--ask-again takes {name_some(AGAIN)}, not {what!r}")
        if not request.photos.is_dir():
            raise InputError(f"{request.photos} is not a folder")
        self._request, self._models, self._progress = request, models, progress
        self._own = own_briefs(request.photos, request.briefs)
        briefs = {**review_briefs(), **self._own}
        self._checklist = load_checklist(request.checklist, briefs)
        found = survey.find_photos(
            request.photos, briefs, list(self._own), request.table, request.environment
        )
        self._survey, self._photos = found, found.photos
        # Each id stands for its photo and prompt, so this stays the same as photos come and go.
        self._identity = {"suite": "review", "items": "any photos", **models.tested.identity}
        # An --out stands alone, which is how a model that has changed is asked afresh.
        self._reviews = None if request.out else Reviews(request.photos, self._identity)
        if request.out:
            self._settle_on(request.out)
            files = list(filter(None, [ReviewFile.read(request.out)]))
        else:
            files = list(self._reviews.files.values()) if self._reviews else []
        known = {stamp: sha256 for file in files for stamp, sha256 in file.hashes.items()}
        self._hashes = survey.hash_photos(self._photos, known, progress)
        self._others: dict[Path, ReviewFile] = {}
        if self._reviews:
            self._settle_on(self._reviews.choose(self._photos))
            self._others = self._reviews.sharing(self._photos, but=self.out)
        found.folder.say_passed_over(but=self.out)

    def preview(self) -> ReviewOutcome:
        state = ReviewState(self.out, self._survey, self._own, Responses(self.out), self._others)
        survey.check_headers(self._photos, self.out, self._progress)
        earlier = read_if_same(self.out, self._identity)
        cut_off = to_ask_again(state.stored, earlier.identity, self._identity) if earlier else []
        unasked = Unasked(state, self._request.again, {item for item, *_ in cut_off})
        free = {item for item, _ in unasked.borrowed(self._others)}
        sample = unasked.sample(self._request.limit)
        sample = [photo for photo in sample if free.isdisjoint(state.questions.ids(photo))]
        to_sort, to_judge = unasked.to_sort(sample), unasked.to_judge(sample)
        return ReviewOutcome(self.out, self._jobs(state), len(to_sort), len(to_sort + to_judge))

    def execute(self, model: str) -> ReviewOutcome:
        """No other command may touch the folder until the page is written."""
        out, request, progress = self.out, self._request, self._progress
        with open_calls(out, self._identity, self._models) as (_, calls):
            state = ReviewState(out, self._survey, self._own, calls.store, self._others)
            unasked = Unasked(state, request.again)
            for item, response in unasked.borrowed(self._others):
                calls.store.add(Slot(Item(item, "")), replace(response, cost=0.0, listed_cost=None))
            self._store(state)
            survey.write_previews(self._photos, out, progress)
            sample = unasked.sample(request.limit)
            ask("Sorting", to_sort := unasked.to_sort(sample), calls, progress)
            ask("Asking", to_judge := unasked.to_judge(sample), calls, progress)
            state.reader.read(out)  # a person may have saved the table in the meantime
            jobs = self._jobs(state)
            held = write_tables(jobs, state.edits, state.by_name, state.keys, out)
            write_pages(jobs, out, request.photos, model)
            asked = to_sort + to_judge
            is_finished = not calls.stopped and all(unasked.is_answered(i.id) for i in asked)
        count = len(to_judge) + len({i.images for i in to_sort} - {i.images for i in to_judge})
        cost = calls.store.ledger.total
        return ReviewOutcome(out, jobs, len(to_sort), count, cost, calls.stopped, is_finished, held)

    def _store(self, state: ReviewState) -> None:
        """Before anything is paid for. The edits come first, as they need 0.1.0's review.json."""
        state.edits.write(self.out)
        state.keep_environments(is_chosen=bool(self._request.environment))
        state.file.hashes = self._hashes
        state.file.write(self.out)
        (self.out / released.WRITTEN).unlink(missing_ok=True)
        if self._reviews:
            self._reviews.remember(self.out, self._photos)

    def _jobs(self, state: ReviewState) -> list[JobResult]:
        findings = (state.finding(photo, self._checklist) for photo in self._photos)
        return judge_jobs(findings, self._survey.empty_jobs, self._checklist)

    def _settle_on(self, out: Path) -> None:
        self.out, self._identity = out, dict(identity_in(out, self._identity))
        ours = (col.CSV, JOBS, EDITS, survey.PREVIEWS)
        check_folder(out, self._request.photos, self._identity, ours)
        check_pages(out)
