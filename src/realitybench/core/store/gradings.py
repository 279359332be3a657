"""gradings/<id>/: one grader's grades for a run, and their summary."""

from collections.abc import Iterator
from pathlib import Path

from realitybench.core.errors import InputError, describe
from realitybench.core.io.files import make_writable, write_json
from realitybench.core.io.json_text import STORED_LEVELS, parse_json
from realitybench.core.io.records import check_format, load
from realitybench.core.run.grading import SCORED, Result
from realitybench.core.statistics import cluster_of
from realitybench.core.store.artifacts import store_artifact
from realitybench.core.store.journal import Journal, Record, read_journal
from realitybench.core.store.manifest import short_hash
from realitybench.core.store.responses import Responses, fields_of, key_of
from realitybench.core.store.schemas import Count, GradeLine
from realitybench.core.suite import Suite, grader_of
from realitybench.core.summary import FORMAT, NO_VERDICT, PROVISIONAL, Summary, is_non_answer
from realitybench.core.types import Check, Grade, Outcome, Slot

GRADES, SUMMARY = "grades.jsonl", "summary.json"


def grading_folder(run: Path, grading: str) -> Path:
    return run / "gradings" / Path(grading).name


def read_summary(run: Path, grading: str) -> Record | None:
    """As it is stored, in any format up to ours."""
    path = grading_folder(run, grading) / SUMMARY
    try:
        summary: Record = parse_json(path.read_bytes(), STORED_LEVELS)
    except (FileNotFoundError, ValueError):  # scoring the run again makes it
        return None
    try:
        check_format(run, summary["format"], FORMAT)
        counts = summary["scored"], summary["total"], summary.get(NO_VERDICT, 0)
        load(list[Count], counts, f"{run} is damaged: a count in {SUMMARY}")
    except (LookupError, TypeError) as error:
        raise InputError(f"{run} is damaged: {describe(error)}") from None
    return summary


def current_grades(run: Path, grading: str, responses: Responses) -> Iterator[tuple[int, Record]]:
    """The grades of the responses that stand, with their offsets. Of several, the last wins."""
    for offset, record in read_journal(grading_folder(run, grading) / GRADES, GradeLine):
        if record["call"] == responses.call(key_of(record)):
            yield offset, record


def final_grades(run: Path, grading: str, responses: Responses) -> Iterator[tuple[int, Record]]:
    """Those of each episode's last turn."""
    for offset, grade in current_grades(run, grading, responses):
        if grade.get("turn", 0) == responses.last_turn(grade["item"], grade["repeat"]):
            yield offset, grade


def counted(grade: Record) -> dict[str, float] | None:
    """The scores that a stored grade counts with. None for a fault that is not the model's."""
    if grade["status"] != SCORED and not is_non_answer(grade["status"], grade["scores"]):
        return None
    return {**grade.get("forfeit", {}), **grade["scores"]}


class Grading:
    def __init__(self, run: Path, suite: Suite, responses: Responses) -> None:
        self.id = short_hash(grader_of(suite))
        self._by_entry: dict[bytes | None, Result] = {}
        self._folder = grading_folder(run, self.id)
        make_writable(self._folder)
        self._journal = Journal(self._folder / GRADES)
        self._run, self._suite, self._responses = run, suite, responses
        for _, record in current_grades(run, self.id, responses):
            result = Result(record["status"], record["scores"], record.get("detail"))
            self._by_entry[responses.entry(key_of(record))] = result.slimmed()

    def result(self, slot: Slot) -> Result | None:
        """A grade belongs to one call, and so never outlives the response that it was given for."""
        return self._by_entry.get(self._responses.entry(slot.key))

    def is_due(self, slot: Slot) -> bool:
        """Whether the slot has a response and no grade, or one that another try could change."""
        result = self.result(slot)
        final = (SCORED, Outcome.TRUNCATED, Outcome.REFUSED, Outcome.EMPTY)
        is_final = result and result.status in final and PROVISIONAL not in result.scores
        return bool(self._responses.call(slot.key)) and not is_final

    def add(self, slot: Slot, result: Result, grade: Grade) -> None:
        item, call = slot.item, str(self._responses.call(slot.key))
        forfeits = is_non_answer(result.status, result.scores)
        self._journal.append(
            {
                **fields_of(slot),
                "call": call,
                "status": result.status,
                "detail": result.detail,
                "scores": result.scores,
                **({"forfeit": self._suite.forfeit(item)} if forfeits else {}),
                "prompt": item.prompt,
                "tags": item.tags,
                "cluster": cluster_of(item),
                "checks": [self._stored(item.id, check) for check in grade.checks if result.scores],
            }
        )
        self._by_entry[self._responses.entry(slot.key)] = result.slimmed()

    def _stored(self, item: str, check: Check) -> Record:
        picture = check.picture and store_artifact(self._run, item, check.picture)
        return {**vars(check), "picture": picture}

    def write_summary(self, summary: Summary) -> None:
        write_json(self._folder / SUMMARY, summary.as_json())

    def close(self) -> None:
        self._journal.close()
