"""Which questions a review has yet to pay for, and asking them."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from realitybench.core.errors import InputError
from realitybench.core.progress import Progress
from realitybench.core.run.calls import Calls
from realitybench.core.store.responses import Responses
from realitybench.core.types import Item, Outcome, Request, Response, Slot
from realitybench.photo.review.state import ReviewState
from realitybench.photo.review.survey import PhotoFile

AGAIN = ("verdicts", "reasons", "readings")  # what --ask-again takes


class Unasked:
    def __init__(
        self, state: ReviewState, again: Collection[str], cut_off: Collection[str] = ()
    ) -> None:
        """`cut_off` has the replies that a higher limit on tokens has yet to withdraw."""
        self._state, self._again, self._cut_off = state, again, cut_off
        self._questions, self._stored = state.questions, state.stored

    def borrowed(self, others: Collection[Path]) -> Iterator[tuple[str, Response]]:
        """The replies about our photos that only this model's other reviews have."""
        if not others:
            return
        ids = (
            item
            for photo in self._state.photos
            if photo.sha256
            for item in self._questions.ids(photo)
        )
        lacking = {item for item in ids if not self.is_answered(item)}
        for other in map(Responses, others):
            for item in [item for item in lacking if other.entry((item, 0, 0))]:
                response = other.get((item, 0, 0))
                if response and response.outcome not in (Outcome.FAILED, Outcome.TRUNCATED):
                    lacking.remove(item)
                    yield item, response

    def sample(self, limit: int | None) -> list[PhotoFile]:
        """A limit takes the photos that have a reply first, so the same limit asks nothing new."""
        photos = [photo for photo in self._state.photos if not photo.unreadable]
        if limit:
            ids = {photo.sha256: self._questions.ids(photo) for photo in photos}
            ranked = sorted(ids, key=lambda one: (not any(map(self.is_answered, ids[one])), one))
            chosen = set(ranked[:limit])
            photos = [photo for photo in photos if photo.sha256 in chosen]
        return photos

    def to_sort(self, photos: Sequence[PhotoFile]) -> list[Item]:
        unsorted = (
            self._questions.sorting(p) for p, named in self._placed(photos) if named is None
        )
        again = "verdicts" in self._again
        return self._in_order(item for item in unsorted if again or not self.is_answered(item.id))

    def to_judge(self, photos: Sequence[PhotoFile]) -> list[Item]:
        questions, again, due = self._questions, self._again, []
        for photo, environment in self._placed(photos):
            if environment not in questions.briefs:
                continue
            if any(map(self.is_answered, questions.ids_in(photo, environment))):
                if not again:
                    continue
                answer = questions.answer(photo, environment, self._stored)
                lacks = {
                    "verdicts": not answer.has_verdict,
                    "reasons": answer.status == "rejected" and answer.problems is None,
                    "readings": answer.status == "accepted"
                    and questions.briefs[environment].keys.keys() - answer.values.keys(),
                }
                if not any(lacks[what] for what in again):
                    continue
            due.append(questions.judging(photo, environment))
        return self._in_order(due)

    def _in_order(self, items: Iterable[Item]) -> list[Item]:
        """Job by job, so that a review that stops has whole jobs. Failures go last."""
        unique = {item.id: item for item in items}.values()
        return sorted(unique, key=lambda item: self._stored.entry((item.id, 0, 0)) is not None)

    def is_answered(self, item: str) -> bool:
        return item not in self._cut_off and self._stored.is_settled(Slot(Item(item, "")))

    def _placed(self, photos: Sequence[PhotoFile]) -> Iterator[tuple[PhotoFile, str | None]]:
        for photo in photos:
            with suppress(InputError):
                yield photo, self._state.environment(photo)


def ask(stage: str, items: Sequence[Item], calls: Calls, progress: Progress) -> None:
    if not items or calls.stopped:
        return
    calls.prepare()
    progress.start(stage, len(items))
    for _ in calls.each(lambda one: calls.ask(Slot(one), Request(one, schema=one.truth)), items):
        progress.advance(stage, calls.store.ledger.total)
    calls.store.check_in_place()
