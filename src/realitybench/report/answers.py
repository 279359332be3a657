"""The runs' answers, joined by item. The index is on disk, so memory does not grow with a run."""

import hashlib
import json
import re
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import groupby
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from realitybench.core.errors import InputError
from realitybench.core.grading import SCORED
from realitybench.core.run import gradings, responses
from realitybench.core.run.journal import Record, read_journal
from realitybench.core.summary import UNFINISHED
from realitybench.report.paths import label
from realitybench.report.runs import StoredRun, blamed_on

_GRADE_KEYS = ("call", "status", "scores", "prompt", "tags", "checks")
_DIGITS = re.compile(r"[0-9]+")
_TABLES = """
    CREATE TABLE responses (run, item, repeat, call, place, PRIMARY KEY (run, item, repeat))
        WITHOUT ROWID;
    CREATE TABLE answers (run, item, repeat, grade, response, scored, counted,
        PRIMARY KEY (item, run, repeat)) WITHOUT ROWID;
"""
_ADD_ANSWER = """
    INSERT OR REPLACE INTO answers SELECT run, item, repeat, ?, place, ?, ? FROM responses
    WHERE run = ? AND item = ? AND repeat = ? AND call = ?
"""


class Answer(NamedTuple):
    run: StoredRun
    grade: Record
    response: Record


class Coverage(NamedTuple):
    items: int
    answers: int
    scored: int
    counted: int  # those, and the non-answers
    digest: str  # of the items' ids


class Answers:
    def __init__(self) -> None:
        self._index = sqlite3.connect("")  # a temporary file
        self._index.executescript(_TABLES)
        self._numbers: dict[StoredRun, int] = {}

    def add(self, run: StoredRun) -> Coverage:
        """The last response of a slot stands, with the last grade that was given for it."""
        number = self._numbers[run] = len(self._numbers)
        grades, replies = _files(run)
        calls = (
            (number, _key(r["item"]), int(r["repeat"]), str(r["call"]), place)
            for place, r in read_journal(replies, ("role", "call", "outcome"))
            if r["role"] == responses.MODEL_ROLE
        )
        graded = (
            (
                place,
                g["status"] == SCORED,
                g["status"] not in UNFINISHED,
                number,
                _key(g["item"]),
                int(g["repeat"]),
                str(g["call"]),
            )
            for place, g in read_journal(grades, _GRADE_KEYS)
        )
        with blamed_on(run.folder):
            self._index.executemany("INSERT OR REPLACE INTO responses VALUES (?,?,?,?,?)", calls)
            self._index.executemany(_ADD_ANSWER, graded)
        self._index.execute("DELETE FROM responses")
        return self._coverage(number)

    def by_item(self, runs: Sequence[StoredRun]) -> Iterator[list[Answer]]:
        """Each item's answers, in the order of the ids."""
        by_number = {self._numbers[run]: run for run in runs}
        rows = self._index.execute(
            "SELECT item, run, grade, response FROM answers "
            f"WHERE run IN ({','.join(map(str, by_number))}) ORDER BY item, run, repeat"
        )
        with ExitStack() as stack:
            files: dict[Path, BinaryIO] = {}
            paths = {number: _files(run) for number, run in by_number.items()}

            def read(path: Path, place: int) -> Any:
                if path not in files:
                    files[path] = stack.enter_context(path.open("rb"))
                files[path].seek(place)
                return json.loads(files[path].readline())

            for _, found in groupby(rows, key=lambda row: row[0]):
                yield [
                    _fit_to_show(by_number[number], *map(read, paths[number], places))
                    for _, number, *places in found
                ]

    def close(self) -> None:
        self._index.close()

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


def _fit_to_show(run: StoredRun, grade: Record, response: Record) -> Answer:
    """The prompt and the reply stay as they are. All else was written on the author's machine."""
    with blamed_on(run.folder):
        public = f"{grade['prompt']}\n{response.get('text')}"
        grade["detail"] = run.shown(grade.get("detail"))
        for check in grade["checks"]:
            check |= {key: run.shown(check[key], public) for key in check.keys() - {"picture"}}
        grade["tags"] = {
            tag: [label(str(value)) for value in values] for tag, values in grade["tags"].items()
        }
    return Answer(run, grade, response)


def _files(run: StoredRun) -> tuple[Path, Path]:
    grades = gradings.grading_folder(run.folder, run.grading) / gradings.GRADES
    paths = grades, run.folder / responses.FILE
    for path in paths:
        if not path.is_file():
            raise InputError(f"{run.folder} is not whole: {path} is missing")
    return paths


def _key(item: str) -> bytes:
    """Sorts q2 before q10."""
    padded = _DIGITS.sub(lambda digits: digits[0].zfill(12), item)
    return f"{padded}\0{item}".encode(errors="surrogatepass")
