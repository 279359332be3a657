"""The runs' answers, joined by item. The index is on disk, so memory does not grow with a run."""

import hashlib
import re
import sqlite3
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from realitybench.core.errors import InputError
from realitybench.core.run.grading import SCORED
from realitybench.core.store import gradings, responses
from realitybench.core.store.journal import Record, read_record
from realitybench.core.store.schemas import GradeLine
from realitybench.core.summary import UNFINISHED
from realitybench.report.results.private_paths import label
from realitybench.report.results.stored_runs import StoredRun, blamed_on

_DIGITS = re.compile(r"[0-9]+")
_TABLES = """
    CREATE TABLE answers (run, item, repeat, grade, scored, counted,
        PRIMARY KEY (item, run, repeat)) WITHOUT ROWID;
    CREATE TABLE turns (run, item, repeat, turn, grade,
        PRIMARY KEY (run, item, repeat, turn)) WITHOUT ROWID
"""


class GradedAnswer(NamedTuple):
    run: StoredRun
    grade: Record
    response: Record
    message: Record | None = None  # that opened its turn, if that is not the first
    before: Sequence["GradedAnswer"] = ()  # the earlier turns' answers


class Coverage(NamedTuple):
    items: int
    answers: int
    scored: int
    counted: int  # those, and the non-answers
    digest: str  # of the items' ids


class AnswerIndex:
    def __init__(self) -> None:
        self._index = sqlite3.connect("")  # a temporary file
        self._index.executescript(_TABLES)
        self._numbers: dict[StoredRun, int] = {}

    def add(self, run: StoredRun) -> Coverage:
        """Each episode's last response stands, with the last grade that was given for it."""
        number = self._numbers[run] = len(self._numbers)
        for path in (_grades(run), run.folder / responses.FILE):
            if not path.is_file():
                raise InputError(f"{run.folder} is not whole: {path} is missing")
        rows = (
            (
                number,
                _key(g["item"]),
                g["repeat"],
                place,
                g["status"] == SCORED,
                g["status"] not in UNFINISHED,
            )
            for place, g in gradings.final_grades(run.folder, run.grading, run.responses)
        )
        self._index.executemany("INSERT OR REPLACE INTO answers VALUES (?,?,?,?,?,?)", rows)
        if run.turns:
            turns = (
                (number, _key(g["item"]), g["repeat"], g.get("turn", 0), place)
                for place, g in gradings.current_grades(run.folder, run.grading, run.responses)
            )
            self._index.executemany("INSERT OR REPLACE INTO turns VALUES (?,?,?,?,?)", turns)
        return self._coverage(number)

    def by_item(self, runs: Sequence[StoredRun]) -> Iterator[list[GradedAnswer]]:
        """Each item's answers, in the order of the ids."""
        by_number = {self._numbers[run]: run for run in runs}
        rows = self._index.execute(
            "SELECT item, run, grade FROM answers "
            f"WHERE run IN ({','.join(map(str, by_number))}) ORDER BY item, run, repeat"
        )
        for _, found in groupby(rows, key=lambda row: row[0]):
            yield [self._with_turns(_read(by_number[number], place)) for _, number, place in found]

    def close(self) -> None:
        self._index.close()

    def _with_turns(self, last: GradedAnswer) -> GradedAnswer:
        item, repeat, turn = responses.key_of(last.grade)
        if not turn:
            return last
        places = self._index.execute(
            "SELECT grade FROM turns WHERE run = ? AND item = ? AND repeat = ? AND turn < ? "
            "ORDER BY turn",
            (self._numbers[last.run], _key(item), repeat, turn),
        )
        return last._replace(before=[_read(last.run, place) for (place,) in places])

    def _coverage(self, number: int) -> Coverage:
        items = answers = scored = counted = 0
        digest = hashlib.sha256()
        for key, repeats, of_them_scored, of_them_counted in self._index.execute(
            "SELECT item, count(*), sum(scored), sum(counted) FROM answers WHERE run = ? "
            "GROUP BY item ORDER BY item",
            (number,),
        ):
            digest.update(b"%d %s" % (len(key), key))
            items, answers, scored = items + 1, answers + repeats, scored + of_them_scored
            counted += of_them_counted
        return Coverage(items, answers, scored, counted, digest.hexdigest())


def _read(run: StoredRun, place: int) -> GradedAnswer:
    """The prompt and the reply stay as they are. All else was written on the author's machine."""
    grade = read_record(_grades(run), place, GradeLine)
    response = run.responses.record(responses.key_of(grade)) or {}
    message = run.responses.record(responses.key_of(grade), responses.USER_ROLE)
    with blamed_on(run.folder):
        public = f"{grade['prompt']}\n{response.get('text')}"
        if message:
            message["text"] = run.shown(message.get("text"), public)
        grade["detail"] = run.shown(grade.get("detail"))
        for check in grade["checks"]:
            check |= {key: run.shown(check[key], public) for key in check.keys() - {"picture"}}
        grade["tags"] = {
            tag: [label(str(value)) for value in values] for tag, values in grade["tags"].items()
        }
    return GradedAnswer(run, grade, response, message)


def _grades(run: StoredRun) -> Path:
    return gradings.grading_folder(run.folder, run.grading) / gradings.GRADES


def _key(item: str) -> bytes:
    """Sorts q2 before q10."""
    padded = _DIGITS.sub(lambda digits: digits[0].zfill(12), item)
    return f"{padded}\0{item}".encode(errors="surrogatepass")
