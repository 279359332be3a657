"""A board's items as the page's script reads them: a light index, and details in small parts."""

import zlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

from realitybench.core.run.grading import SCORED
from realitybench.core.store.gradings import counted
from realitybench.core.store.journal import Record
from realitybench.core.summary import DECIDED_BY, is_non_answer
from realitybench.report.html.assets import as_json
from realitybench.report.html.pictures import Inputs, Pictures
from realitybench.report.results.answer_index import GradedAnswer
from realitybench.report.results.leaderboards import Leaderboard
from realitybench.report.results.private_paths import label
from realitybench.report.results.stored_runs import StoredRun, blamed_on

DETAIL_BYTES, INDEX_BYTES = 200_000, 500_000  # of one part
SNIPPET, LONGEST_TEXT = 240, 200_000  # in characters
NOTHING_SCORED = "nothing scored"

_USAGE = ("cost", "latency", "input_tokens", "output_tokens")

Row = tuple[str, str]  # of a breakdown: its tag and its value


@dataclass
class ItemIndex:
    parts: list[str] = field(default_factory=list)  # the names of those that list the items
    rows: set[Row] = field(default_factory=set)  # those that hold an item
    aspects: set[str] = field(default_factory=set)  # the rows that an answer passes or fails alone


def write_items(
    board: Leaderboard, items: Iterable[list[GradedAnswer]], inputs: Inputs, pictures: Pictures
) -> ItemIndex:
    """Memory holds one part at a time."""
    assets = pictures.assets
    found = ItemIndex()
    known = {(t, row) for run in board.runs for t, rows in run.breakdowns.items() for row in rows}
    index: list[str] = []
    rows: list[dict[str, Any]] = []
    details: list[str] = []
    size = 0

    def end_details() -> None:
        name = assets.add_part(details)
        index.extend(as_json({**row, "part": name, "at": at}) for at, row in enumerate(rows))
        rows.clear()
        details.clear()

    for answers in items:
        with blamed_on(answers[0].run.folder):
            tags, aspects = _rows(board, answers, known)
        found.rows |= known & {(tag, value) for tag, values in tags.items() for value in values}
        found.aspects |= aspects
        row, detail = _item(board, answers, aspects, inputs, pictures)
        rows.append({**row, "tags": tags})
        details.append(as_json(detail))
        size += len(details[-1])
        if size > DETAIL_BYTES:
            end_details()
            size = 0
            if sum(map(len, index)) > INDEX_BYTES:
                found.parts.append(assets.add_part(index))
                index.clear()
    if rows:
        end_details()
    if index:
        found.parts.append(assets.add_part(index))
    return found


def failed_checks(board: Leaderboard, grade: Record) -> list[Record]:
    return [c for c in grade["checks"] if not c["passed"] and _is_decisive(board, c)]


def has_passed(board: Leaderboard, grade: Record) -> bool | None:
    """None if it counts for nothing. Where no check decides, it takes full marks."""
    if (scores := counted(grade)) is None:
        return None
    if non_answer(grade):
        return False
    if any(_is_decisive(board, check) for check in grade["checks"]):
        return not failed_checks(board, grade)
    names = [n for n in board.headline if n in scores and n not in board.profile.asides]
    names = names or ([] if grade["checks"] else list(scores))
    return all(scores[name] == (board.sign(name) > 0) for name in names) if names else None


def non_answer(grade: Record) -> str | None:
    """The cause, if it is one."""
    if not is_non_answer(grade["status"], grade["scores"]):
        return None
    return "no verdict" if grade["status"] == SCORED else str(grade["status"])


def _is_decisive(board: Leaderboard, check: Record) -> bool:
    """Any suite can mark one check as an aside in its evidence, as `Check` says."""
    is_aside = check["name"] in board.profile.asides or check["evidence"].get("decisive") is False
    return not is_aside


def _rows(
    board: Leaderboard, answers: Sequence[GradedAnswer], known: set[Row]
) -> tuple[dict[str, Sequence[str]], set[str]]:
    """An item's rows by tag, and those of them that are also a score or a check of its answers."""
    own = answers[0].grade["tags"]
    tags = {**own, **(board.profile.rows_of(own) if board.profile.rows_of else {})}
    graded = {name for answer in answers for name in counted(answer.grade) or ()}
    graded |= {str(check["name"]) for answer in answers for check in answer.grade["checks"]}
    for tag in sorted({tag for tag, _ in known} - tags.keys()):
        tags[tag] = sorted(name for name in graded if (tag, name) in known)
    tags = {tag: values for tag, values in tags.items() if values}
    return tags, {v for tag, values in tags.items() for v in values if (tag, v) in known} & graded


def _item(
    board: Leaderboard,
    answers: Sequence[GradedAnswer],
    aspects: set[str],
    inputs: Inputs,
    pictures: Pictures,
) -> tuple[dict[str, Any], dict[str, Any]]:
    by_run: dict[object, list[dict[str, Any]]] = {run: [] for run in board.runs}
    for answer in answers:
        with blamed_on(answer.run.folder):
            by_run[answer.run].append(_answer(board, answer, pictures))
    first = answers[0].grade
    prompt = _cut(first["prompt"])
    shown = [pictures.input(path) for path in inputs.images(first["item"])]
    with blamed_on(answers[0].run.folder):
        row = {
            "id": label(first["item"]),
            "prompt": prompt[:SNIPPET] + "…" * (len(prompt) > SNIPPET),
            "cells": [_cell(repeats, aspects) for repeats in by_run.values()],
        }
    if shown:
        row["image"] = shown[0]
    detail = {"prompt": prompt, "images": shown, "tags": first["tags"]}
    return row, {**detail, "answers": [*by_run.values()]}


def _answer(board: Leaderboard, answer: GradedAnswer, pictures: Pictures) -> dict[str, Any]:
    run, grade, response, message, before = answer
    shown = {key: grade.get(key) for key in ("repeat", "status", "detail")}
    shown |= {"turn": int(grade.get("turn", 0)) + 1} if run.turns else {}
    scores = counted(grade) or grade["scores"]  # a judge's served name may be a path
    shown["scores"] = {n: v for n, v in scores.items() if not n.startswith(DECIDED_BY)}
    if (passed := has_passed(board, grade)) is not None:
        shown["passed"] = passed
    elif grade["status"] == SCORED:
        shown["status"] = NOTHING_SCORED
    if cause := non_answer(grade):
        shown["cause"] = cause
    shown |= {key: float(response[key]) for key in _USAGE if response.get(key) is not None}
    shown |= {key: _cut(response[key]) for key in ("text", "reasoning") if response.get(key)}
    as_stored = board.rules in board.profile.raw_pixel_rules
    if image := response.get("image"):
        shown["image"] = pictures.artifact(run, image, as_stored)
    if response.get("site"):
        shown["site"] = True
    if message:
        names = filter(None, [message.get("image"), *message.get("images", ())])
        images = [pictures.artifact(run, name) for name in names]
        shown["message"] = {"text": _cut(message["text"] or ""), "images": images}
    if before:
        shown["before"] = [_answer(board, earlier, pictures) for earlier in before]
    return {**shown, "checks": [_check(board, run, check, pictures) for check in grade["checks"]]}


def _check(board: Leaderboard, run: StoredRun, check: Record, pictures: Pictures) -> Record:
    shown = {key: value for key, value in check.items() if key != "picture"}
    shown["decisive"] = _is_decisive(board, check)
    if retitle := board.profile.check_title:
        shown["title"], shown["expected"] = retitle(str(check["name"]), str(check["expected"]))
    if picture := check.get("picture"):
        shown["picture"] = pictures.artifact(run, picture)
    return shown


def _cell(repeats: Sequence[Mapping[str, Any]], aspects: set[str]) -> dict[str, Any]:
    """One run's answers to an item, in brief."""
    judged = [answer for answer in repeats if "passed" in answer]
    passes = sum(answer["passed"] for answer in judged)
    cell: dict[str, Any] = {"passes": passes, "fails": len(judged) - passes}
    if len(judged) < len(repeats) or not repeats:
        cell["other"] = next((a["status"] for a in repeats if "passed" not in a), "pending")
    if cause := next((answer["cause"] for answer in repeats if "cause" in answer), None):
        cell["cause"] = cause
    if not repeats:
        return cell
    telling = next((a for a in repeats if a.get("passed") is False), repeats[0])
    if failed := _faults(telling):
        first = next(iter(failed.values()))
        cell["failed"] = [len(failed), str(first.get("title", first["name"]))[:60]]
    if cell["fails"]:
        # For comparing runs: which checks failed, and how many passed.
        names = sorted({f"{at} {c['name']}" for a in judged for at, c in _faults(a).items()})
        cell["faults"] = zlib.crc32(as_json(names).encode())
        cell["share"] = round(fmean(map(_share, judged)), 4)
    if lost := Counter(name for a in judged for name in sorted(aspects) if _fails(a, name)):
        cell["lost"] = lost
    shots = (c["picture"] for c in (*failed.values(), *telling["checks"]) if "picture" in c)
    if image := telling.get("image") or next(shots, None):
        cell["image"] = image
        if "image" not in telling:
            cell["screenshot"] = True
    return cell


def _faults(answer: Mapping[str, Any]) -> dict[int, Record]:
    return {at: c for at, c in enumerate(answer["checks"]) if c["decisive"] and not c["passed"]}


def _share(answer: Mapping[str, Any]) -> float:
    """Of the checks that decide, those that passed."""
    decisive = sum(check["decisive"] for check in answer["checks"])
    if "cause" in answer or not decisive:
        return float(answer["passed"])
    return float(1 - len(_faults(answer)) / decisive)


def _fails(answer: Mapping[str, Any], aspect: str) -> bool:
    if aspect in answer["scores"]:
        return bool(answer["scores"][aspect] < 1)
    passes = [check["passed"] for check in answer["checks"] if check["name"] == aspect]
    return not (all(passes) if passes else answer["passed"])


def _cut(stored: object) -> str:
    text = str(stored)
    rest = len(text) - LONGEST_TEXT
    return (
        text
        if rest <= 0
        else f"{text[:LONGEST_TEXT]}\n[{rest:,} more characters in the run folder]"
    )
