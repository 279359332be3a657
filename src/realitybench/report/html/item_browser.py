"""A board's items as the page's script reads them: a light index, and details in small parts."""

from collections.abc import Iterable, Mapping, Sequence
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
from realitybench.report.results.stored_runs import blamed_on

DETAIL_BYTES, INDEX_ROWS = 200_000, 1_000  # of one part
SNIPPET, LONGEST_TEXT = 240, 200_000  # in characters
MOST_THUMBNAILS = 6  # a row of more runs shows only their verdicts

_USAGE = ("cost", "latency", "input_tokens", "output_tokens")


def write_items(
    board: Leaderboard, items: Iterable[list[GradedAnswer]], inputs: Inputs, pictures: Pictures
) -> list[str]:
    """Gives the names of the index's parts. Memory holds one part at a time."""
    assets = pictures.assets
    parts: list[str] = []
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
        row, detail = _item(board, answers, inputs, pictures)
        rows.append(row)
        details.append(as_json(detail))
        size += len(details[-1])
        if size > DETAIL_BYTES:
            end_details()
            size = 0
        if len(index) >= INDEX_ROWS:
            parts.append(assets.add_part(index))
            index.clear()
    if rows:
        end_details()
    return [*parts, assets.add_part(index)] if index else parts


def failed_checks(board: Leaderboard, grade: Record) -> list[Record]:
    return [c for c in grade["checks"] if not c["passed"] and _is_decisive(board, c)]


def has_passed(board: Leaderboard, grade: Record) -> bool | None:
    """None if it counts for nothing. Where a suite has no checks, it takes full marks."""
    if (scores := counted(grade)) is None:
        return None
    if grade["status"] != SCORED:
        return False
    if grade["checks"]:
        return not failed_checks(board, grade)
    return all(scores[name] >= 1 for name in [n for n in board.headline if n in scores] or scores)


def non_answer(grade: Record) -> str | None:
    """The cause, if it is one."""
    if not is_non_answer(grade["status"], grade["scores"]):
        return None
    return "no verdict" if grade["status"] == SCORED else str(grade["status"])


def _is_decisive(board: Leaderboard, check: Record) -> bool:
    """Any suite can mark one check as an aside in its evidence, as docs/reports.md says."""
    is_aside = check["name"] in board.profile.asides or check["evidence"].get("decisive") is False
    return not is_aside


def _item(
    board: Leaderboard, answers: Sequence[GradedAnswer], inputs: Inputs, pictures: Pictures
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
            "tags": first["tags"],
            "cells": [
                _cell(repeats, len(by_run) <= MOST_THUMBNAILS) for repeats in by_run.values()
            ],
        }
    if shown:
        row["image"] = shown[0]
    return row, {"prompt": prompt, "images": shown, "answers": [*by_run.values()]}


def _answer(board: Leaderboard, answer: GradedAnswer, pictures: Pictures) -> dict[str, Any]:
    run, grade, response = answer
    shown = {key: grade.get(key) for key in ("repeat", "status", "detail")}
    shown |= {"turn": int(grade.get("turn", 0)) + 1} if run.turns else {}
    scores = counted(grade) or grade["scores"]  # a judge's served name may be a path
    shown["scores"] = {n: v for n, v in scores.items() if not n.startswith(DECIDED_BY)}
    if (passed := has_passed(board, grade)) is not None:
        shown["passed"] = passed
    if passed is False and (cause := non_answer(grade)):
        shown["cause"] = cause
    shown |= {key: float(response[key]) for key in _USAGE if response.get(key) is not None}
    shown |= {key: _cut(response[key]) for key in ("text", "reasoning") if response.get(key)}
    if image := response.get("image"):
        shown["image"] = pictures.artifact(run, image, board.rules in board.profile.raw_pixel_rules)
    for check in grade["checks"]:
        check["decisive"] = _is_decisive(board, check)
        if picture := check.pop("picture", None):
            check["picture"] = pictures.artifact(run, picture)
    return {**shown, "checks": grade["checks"]}


def _cell(repeats: Sequence[Mapping[str, Any]], with_picture: bool) -> dict[str, Any]:
    """One run's answers to an item, in brief."""
    verdicts = [answer["passed"] for answer in repeats if "passed" in answer]
    cell: dict[str, Any] = {"passes": sum(verdicts), "fails": len(verdicts) - sum(verdicts)}
    if len(verdicts) < len(repeats) or not repeats:
        cell["other"] = next((a["status"] for a in repeats if "passed" not in a), "pending")
    if cause := next((answer["cause"] for answer in repeats if "cause" in answer), None):
        cell["cause"] = cause
    if repeats:
        telling = next((a for a in repeats if a.get("passed") is False), repeats[0])
        failed = [c for c in telling["checks"] if c["decisive"] and not c["passed"]]
        if failed:
            cell["failed"] = [len(failed), str(failed[0]["name"])[:60]]
        shots = (check["picture"] for check in (*failed, *telling["checks"]) if "picture" in check)
        if with_picture and (image := telling.get("image") or next(shots, None)):
            cell["image"] = image
            if "image" not in telling:
                cell["screenshot"] = True
    return cell


def _cut(stored: object) -> str:
    text = str(stored)
    rest = len(text) - LONGEST_TEXT
    return (
        text
        if rest <= 0
        else f"{text[:LONGEST_TEXT]}\n[{rest:,} more characters in the run folder]"
    )
