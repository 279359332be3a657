"""The rows of review.csv as 0.1.0 wrote them, so that a person's edits can be told from them."""

import re
from collections.abc import Collection, Mapping
from itertools import takewhile
from pathlib import Path

from realitybench.core.io.file_names import composed
from realitybench.core.store.responses import Responses
from realitybench.photo.review.edits import columns as col
from realitybench.photo.review.edits.cells import Saved, cell_of, is_same
from realitybench.photo.review.edits.columns import Cells, plain
from realitybench.photo.review.questions import ModelAnswer, Questions
from realitybench.photo.review.survey import PhotoFile

WRITTEN = ".review.csv.sha256"
_AS_WRITTEN = (col.ENVIRONMENT, col.STATUS)
_STAMP = re.compile(r"(.+) \d+ (-?\d+) -?\d+", re.DOTALL)  # a path, its size and two times


def photos_by_name(
    hashes: Mapping[str, str], present: Collection[PhotoFile]
) -> dict[str, tuple[str, int]]:
    """The hash of each photo that review.json names, and when it was saved, in nanoseconds."""
    stamps = {
        tuple(re.split(r"[/\\]", found[1])): (sha256, int(found[2]))
        for stamp, sha256 in hashes.items()
        if (found := _STAMP.fullmatch(stamp))
    }
    if not stamps:
        return {photo.name: (photo.sha256, 0) for photo in present}
    folders = zip(*(parts[:-1] for parts in stamps), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, folders)))
    return {composed("/".join(parts[shared:])): photo for parts, photo in stamps.items()}


def set_aside_tables(out: Path) -> list[Path]:
    """The oldest first. Each review moved an edited table there, and went on without its edits."""
    found = [path for path in out.glob("review-edited-*.csv") if path.stem[14:].isdecimal()]
    return sorted(found, key=lambda path: int(path.stem[14:]))


def released_row(
    photos: Mapping[str, tuple[str, int]],
    questions: Questions,
    stored: Responses,
    cells: Cells,
    saved_at: float,
) -> tuple[str, Cells] | None:
    """The row's photo, and its cells before any edit. None if there is no such photo."""
    parts = cells.get(col.PHOTO, "").split("/")
    endings = ["/".join(parts[start:]) for start in range(len(parts))]
    name = next((ending for ending in endings if ending in photos), None)
    if name is None:  # a spreadsheet may have lost its accents
        others = (one for one in photos if not one.isascii())
        like = [one for one in others if any(is_same(one, e, Saved("cp1252")) for e in endings)]
        name = like[0] if len(like) == 1 else None
    if name is None or photos[name][1] / 1e9 > saved_at + 2:  # a retake has taken the name since
        return None
    sha256, status = photos[name][0], plain(cells.get(col.STATUS, ""))
    answers, detail = questions.released_answers(sha256, stored), cells.get(col.DETAIL, "")
    named = [one for one in answers if plain(one) == plain(cells.get(col.ENVIRONMENT, ""))]
    environment = next(iter(named or answers), "")
    answer = answers.get(environment, ModelAnswer())
    claims_verdict = status in ("accepted", "rejected")
    if not answers and claims_verdict and not detail:  # its brief has changed since
        keys = {key for brief in questions.briefs.values() for key in brief.keys}
        unknown = {c: cell for c, cell in cells.items() if c in keys or c in _AS_WRITTEN}
        return sha256, unknown | {col.ADEQUATE: str(status == "accepted").lower()}
    if answer.has_verdict and status in ("pending", "failed", "noverdict", "noenvironment"):
        answer = ModelAnswer()  # it was answered after this table was written
    if status == "noenvironment" or detail.startswith("neither its path"):
        environment = ""
    elif not answers:
        environment = cells.get(col.ENVIRONMENT, "")
    written = {key: str(cell_of(v)) for key, v in answer.values.items() if v is not None}
    written[col.ENVIRONMENT] = environment
    if answer.has_verdict:
        verdict = str(answer.status == "accepted").lower()
        return sha256, written | {col.STATUS: answer.status, col.ADEQUATE: verdict}
    status = "" if claims_verdict else cells.get(col.STATUS, "")
    return sha256, written | {col.STATUS: status, col.DETAIL: detail}
