"""What is known of one photo: the model's answer, with a person's edits laid over it."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from realitybench.core.errors import InputError
from realitybench.photo.briefs import VERDICT, AnswerKey, Brief
from realitybench.photo.grading.answer_matching import has_form
from realitybench.photo.problems import PROBLEMS, reasons
from realitybench.photo.review.checklist import Checklist
from realitybench.photo.review.edits import columns as col
from realitybench.photo.review.edits.cells import cell_of, value_of
from realitybench.photo.review.edits.columns import Cells
from realitybench.photo.review.edits.kept import REPLACED_FAULTS
from realitybench.photo.review.questions import ModelAnswer
from realitybench.photo.review.survey import PhotoFile
from realitybench.photo.review.words import question_of, sentence
from realitybench.photo.sets.own_benchmark import is_no_value
from realitybench.photo.sets.photo_folder import NO_ENVIRONMENT

TITLES = {  # by status
    "rejected": "Rejected",
    "no_verdict": "No verdict",
    "unreadable": "Unreadable",
    "no_environment": "No environment",
    "failed": "Failed",
    "pending": "Not asked yet",
    "accepted": "Accepted",
}
NO_REASON = "No reason was given."
NOT_ASKED_WHY = "It was reviewed before reasons were asked for."
LONGEST_READING = 10_000  # characters

_NO_FAULT = ("", "-", "no", "none", "false", "0", "n/a", "ok", "fixed", "mended")


@dataclass
class PhotoFinding:
    photo: PhotoFile
    job: str
    environment: str | None  # None while it is not known
    brief: Brief | None
    status: str
    detail: str | None = None  # may be passed on
    error: str | None = None  # only for the terminal
    readings: dict[str, Any] = field(default_factory=dict)  # each of its key's type
    cells: dict[str, str | float] = field(default_factory=dict)  # by key, and by added column
    reason: str = ""  # of a rejection
    instruction: str = ""  # for its retake
    faults: list[str] = field(default_factory=list)
    suspected: list[str] = field(default_factory=list)  # faults read from a rejected photo
    doubts: list[str] = field(default_factory=list)  # what a person must look at
    shows_work: bool = False  # some reading of it could mean a fault
    lacks_readings: bool = False  # that its brief has gained since, and that a job is judged by
    yours: dict[str, str] = field(default_factory=dict)  # by edited column, what it had before

    @property
    def has_verdict(self) -> bool:
        return self.status in ("accepted", "rejected")


def finding_for(
    photo: PhotoFile,
    environment: str | None,
    brief: Brief | None,
    answer: ModelAnswer,
    edits: Cells,
    checklist: Checklist,
) -> PhotoFinding:
    job, status = edits.get(col.JOB) or photo.job, answer.status
    one = PhotoFinding(photo, job, environment, brief, status, answer.detail, answer.error)
    if job != photo.job:
        one.yours[col.JOB] = photo.job
    if detail := edits.get(col.DETAIL):
        one.detail, one.yours[col.DETAIL] = detail, ""
    keys = brief.keys if brief else {}
    for column, cell in edits.items():
        if cell and column not in keys and not column.startswith(col.MARK):
            one.cells[column], one.yours[column] = cell, ""
    _judge(one, answer, edits)
    if brief:
        _read(one, brief, answer, edits, checklist)
    if (typed := edits.get(col.FAULT)) is not None:
        replaced = edits.get(REPLACED_FAULTS, "")
        one.yours[col.FAULT] = " ".join(one.faults)
        one.faults = [fault for fault in one.faults if fault not in replaced + typed]
        one.faults[:0] = [typed] * (typed.casefold().rstrip(".") not in _NO_FAULT)
        if not (one.faults or one.yours[col.FAULT]):
            del one.yours[col.FAULT]
    return one


def _judge(one: PhotoFinding, answer: ModelAnswer, edits: Cells) -> None:
    if (typed := edits.get(col.ADEQUATE)) is not None and (typed or answer.has_verdict):
        try:
            said = "accepted" if value_of(typed, VERDICT, AnswerKey("boolean")) else "rejected"
        except InputError:
            said, one.cells[col.ADEQUATE] = "no_verdict", typed
            one.detail = one.detail or f"{VERDICT} must be true or false, not {typed!r:.40}"
        if said != answer.status:
            one.status, one.yours[col.ADEQUATE] = said, TITLES[answer.status].lower()
            one.error = None
            one.detail = None if one.detail == answer.detail and one.has_verdict else one.detail
    if one.environment == NO_ENVIRONMENT and not one.has_verdict:
        one.status = "no_environment"
    elif not one.has_verdict:
        one.doubts.append(sentence(": ".join(filter(None, [TITLES[one.status], one.detail]))))
    elif one.environment is None:
        one.doubts.append("What it is a photo of is not known.")
    if one.status == "rejected":
        problems = answer.problems or ()
        was_asked = answer.problems is not None or col.ADEQUATE in one.yours
        one.reason = reasons(problems) or (NO_REASON if was_asked else NOT_ASKED_WHY)
        one.instruction = " ".join(PROBLEMS[name].instruction for name in problems)
    if (typed := edits.get(col.REASON)) and typed != one.reason:
        one.yours[col.REASON], one.reason, one.instruction = one.reason, typed, ""


def _read(
    one: PhotoFinding, brief: Brief, answer: ModelAnswer, edits: Cells, checklist: Checklist
) -> None:
    faults, unread, unasked = checklist.faults[brief.name], [], []
    one.shows_work = bool(faults)
    for name, key in brief.keys.items():
        reading = models = _usable(answer.values.get(name), name, key)
        if (typed := edits.get(name)) is not None:
            reading = None
            with suppress(InputError):
                reading = None if is_no_value(typed, key) else value_of(typed, name, key)
            if reading != models or (typed and reading is None):
                one.yours[name] = "" if models is None else str(cell_of(models))
        if reading is not None:
            one.readings[name], one.cells[name] = reading, cell_of(reading)
            continue
        one.cells[name] = typed or ""
        if typed and typed != "?" and is_no_value(typed, key):  # a person says that it has none
            continue
        if typed is not None or name in answer.values or not answer.has_verdict:
            unread.append(question_of(key))
        elif name in faults or name in checklist.telling.get(brief.name, ()):
            unasked.append(question_of(key))
    for name, fault in faults.items():
        if name in one.readings and fault.shown_by(reading := one.readings[name]):
            # The model's reading of a bad photo is no proof, but a person's is.
            is_sure = one.status == "accepted" or name in one.yours
            figure = "" if reading in fault.values else f" It reads {reading:g}."
            (one.faults if is_sure else one.suspected).append(sentence(fault.means) + figure)
    if one.status == "accepted":
        one.doubts += [f"Not read: {' '.join(unread)}"] * bool(unread)
        one.lacks_readings = bool(unasked)
        one.doubts += [f"Reviewed before this was asked: {' '.join(unasked)}"] * bool(unasked)


def _usable(value: Any, name: str, key: AnswerKey) -> Any:
    """None unless it has the key's type, and a truth could hold it."""
    if not has_form(key, value):
        return None
    cell = str(cell_of(value)).strip()
    if is_no_value(cell, key) or len(cell) > LONGEST_READING:
        return None
    if key.type in ("integer", "number"):
        return value
    try:
        return value_of(cell, name, key)
    except InputError:
        return None
