"""A review's page: a line for each job, and then a card for each photo."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from realitybench.core.pages import INDEX, check_own_page, render_page
from realitybench.photo.briefs import AnswerKey
from realitybench.photo.review.edits import columns as col
from realitybench.photo.review.findings import PhotoFinding
from realitybench.photo.review.jobs import RESULTS, JobResult
from realitybench.photo.review.words import question_of, sentence, subject_of, words_of

MORE = "pages"  # the folder for the cards that the first page has no room for
CARDS = 120  # on a page, so that the first opens as fast however many photos there are

_TEMPLATE = Path(__file__).with_name("review.html")
_MARK = b"</h1>\n<p>Verdicts and readings are those of "  # by which a page is known to be ours


class CardLine(NamedTuple):
    label: str
    text: str
    is_yours: bool = False


class PhotoCard(NamedTuple):
    name: str
    preview: str | None
    look: str  # a job's result, or "aside"
    subject: CardLine | None
    requirement: str
    verdicts: Sequence[CardLine]
    readings: Sequence[CardLine]


class _Part(NamedTuple):
    job: JobResult
    number: int
    cards: Sequence[PhotoCard]


def check_pages(out: Path) -> None:
    for page in (out / INDEX, *_further_pages(out)):
        check_own_page(page, _MARK)


def write_pages(jobs: Sequence[JobResult], out: Path, photos: Path, model: str) -> Path:
    provider, _, name = model.partition("/")
    if (local := PureWindowsPath(name)).root or name.startswith((".", "~")):
        model = f"{provider}/{local.name}"
    pages = list(_paged(jobs))
    names = [INDEX, *(f"{MORE}/{number}.html" for number in range(2, len(pages) + 1))]
    links: dict[int, str] = {}
    for file, parts in zip(["", *names[1:]], pages, strict=True):
        for part in parts:
            links.setdefault(part.number, f"{file}#job-{part.number}")
    counts = Counter(job.result for job in jobs)
    tally = " · ".join(f"{RESULTS[r].capitalize()}: {counts[r]:,}" for r in RESULTS if counts[r])
    lines = [(job, links[number]) for number, job in enumerate(jobs, 1)]
    shared = {"folder": photos.resolve().name, "model": model, "tally": tally}
    for number, parts in enumerate(pages):
        page, root = out / names[number], "../" if number else ""
        own = {"root": root, "parts": parts, "lines": [] if number else lines}
        following = root + names[number + 1] if names[number + 1 :] else None
        page.parent.mkdir(exist_ok=True)
        render_page(_TEMPLATE, page, following=following, **own, **shared)
    for stale in set(_further_pages(out)) - {out / name for name in names}:
        stale.unlink()
    return out / INDEX


def _further_pages(out: Path) -> list[Path]:
    return [path for path in (out / MORE).glob("*.html") if path.stem.isdecimal()]


def _paged(jobs: Sequence[JobResult]) -> Iterator[list[_Part]]:
    """A job is split only if it does not fit on a page of its own."""
    page: list[_Part] = []
    for number, job in enumerate(jobs, 1):
        order = [*RESULTS, "aside"]
        cards = sorted((_card(one, job) for one in job.findings), key=lambda c: order.index(c.look))
        for start in range(0, len(cards) or 1, CARDS):
            part = _Part(job, number, cards[start : start + CARDS])
            if sum(len(one.cards) or 1 for one in (*page, part)) > CARDS:
                yield page
                page = []
            page.append(part)
    yield page


def _card(one: PhotoFinding, job: JobResult) -> PhotoCard:
    aside, brief = job.aside.get(one.photo.name), one.brief
    looks = {
        "faulty": one.faults,
        "look": one.doubts,
        "aside": aside or not brief,
        "retake": one.status == "rejected",
    }
    subject = sentence(subject_of(brief)).rstrip(".") if brief else "None of the job's photos"
    return PhotoCard(
        one.photo.name,
        None if one.photo.unreadable else one.photo.preview,
        next((look for look, holds in looks.items() if holds), "ready"),
        CardLine("", subject, col.ENVIRONMENT in one.yours) if one.environment else None,
        brief.requirement if brief else "It does not count in the job's result.",
        list(_verdicts(one, aside)),
        list(_readings(one)),
    )


def _verdicts(one: PhotoFinding, aside: str | None) -> Iterator[CardLine]:
    if one.has_verdict:
        said = ["Good enough." if one.status == "accepted" else "Rejected.", sentence(one.reason)]
        if before := one.yours.get(col.ADEQUATE):
            said.append(f"Before your edit: {before}.")
        is_yours = bool(one.yours.keys() & {col.ADEQUATE, col.REASON})
        yield CardLine("Photo", " ".join(filter(None, [*said, aside])), is_yours)
    faults = one.yours.keys() & {col.FAULT, *(one.brief.faults if one.brief else ())}
    if one.faults:
        yield CardLine("Work", " ".join(["Faulty.", *map(sentence, one.faults)]), bool(faults))
    elif one.suspected:
        yield CardLine("Work", " ".join(["Not known. Perhaps:", *one.suspected]))
    elif one.shows_work or col.FAULT in one.yours:
        is_known = one.status == "accepted" and not one.doubts
        yield CardLine("Work", "No fault seen." if is_known else "Not known.", bool(faults))
    if one.doubts:
        is_yours = not one.has_verdict and col.ADEQUATE in one.yours
        yield CardLine("Needs a look", " ".join(one.doubts), is_yours)


def _readings(one: PhotoFinding) -> Iterator[CardLine]:
    keys = one.brief.keys if one.brief else {}
    for name, key in keys.items():
        cell, before = str(one.cells[name]), one.yours.get(name)
        if cell or before:
            text = _worded(cell, key) or "not read"
            text += f" (the model said {_worded(before, key)})" if before else ""
            yield CardLine(question_of(key), text, name in one.yours)
    own = {name: cell for name, cell in one.cells.items() if name not in keys}
    shown = {
        col.JOB: one.job,
        col.DETAIL: one.detail,
        col.REASON: not one.has_verdict and one.reason,
    }
    for name, value in (shown | own).items():
        if value and name in one.yours and name not in (col.ADEQUATE, col.ENVIRONMENT):
            yield CardLine(words_of(name.removeprefix(col.MARK)), str(value), True)


def _worded(cell: str, key: AnswerKey) -> str:
    if key.type == "boolean":
        return {"true": "yes", "false": "no"}.get(cell, cell)
    return words_of(cell) if key.type == "choice" else "none" if cell == "[]" else cell
