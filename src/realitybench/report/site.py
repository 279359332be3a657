"""Write a run's report.html, or a site for several runs."""

import base64
import io
import logging
import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any

from realitybench.core.errors import InputError, first_line
from realitybench.core.io.digests import sha256_of
from realitybench.core.io.files import whole_file, write_whole
from realitybench.core.profiles import PublishedTable
from realitybench.core.store.manifest import is_run
from realitybench.core.types import ItemSet
from realitybench.report import exports
from realitybench.report.html import page
from realitybench.report.html.assets import Assets, remove_drafts
from realitybench.report.html.item_browser import write_items
from realitybench.report.html.pictures import Pictures, find_inputs
from realitybench.report.results.answer_index import AnswerIndex
from realitybench.report.results.leaderboards import NO_SUMMARY, group, why_apart
from realitybench.report.results.ranking import Ranking, rank
from realitybench.report.results.stored_runs import StoredRun, read_run, read_runs

log = logging.getLogger(__name__)

FORMAT = 1
RUN_PAGE, INDEX = "report.html", "index.html"
CSV, MARKDOWN, ANSWERS = EXPORTS = "leaderboard.csv", "leaderboard.md", "answers.csv"
_DIGITS = 20  # of an export's digest, as the page lists it
# Where a page lists no digests, its exports are known by how they begin and when they were written.
_WRITING_SECONDS = 300
_OPENINGS = b'\xef\xbb\xbf"suite","ranking",', b"# RealityBench results\n"


def write_run_report(folder: Path, items: ItemSet | None = None) -> Path | None:
    """Gives the page, or warns and gives None. `items` saves reading the run's set again."""
    try:
        return _write_run_report(folder, items)
    except Exception as error:  # whatever went wrong, the run is stored and must not fail
        with suppress(OSError):
            if _head(folder / RUN_PAGE):
                (folder / RUN_PAGE).unlink()  # an earlier one would show old figures
        log.warning(
            "%s could not be written (%s). The run is stored, and 'realitybench report' shows it.",
            folder / RUN_PAGE,
            first_line(error) or type(error).__name__,
        )
        return None


def _write_run_report(folder: Path, items: ItemSet | None) -> Path:
    if os.path.lexists(folder / RUN_PAGE) and not _head(folder / RUN_PAGE):
        raise InputError("a file of that name is there, which is not a report and is left alone")
    run, assets = read_run(folder), Assets(folder)
    if not run.grading:
        raise InputError("the run has no summary")
    with closing(AnswerIndex()) as answers:
        (board,) = group({run: answers.add(run)})
        inputs = find_inputs(board, items)
        index = write_items(
            board, answers.by_item([run]), inputs, Pictures(assets, in_run_folder=True)
        )
    ranking = rank(board)
    downloads = {name: _held(content) for name, content in _tables([ranking], [], {}).items()}
    section = page.Section(ranking, index, inputs.problem, page.write_tests(ranking, assets))
    write_whole(folder / RUN_PAGE, page.render([section], assets.inline, downloads, one_run=True))
    assets.sweep()
    return folder / RUN_PAGE


def write_site(folders: Sequence[Path], out: Path, reference: bool = False) -> dict[str, Any]:
    """Gives what `realitybench report --json` prints."""
    runs = read_runs(folders)
    left_out = [run for run in runs if not run.grading]
    if len(left_out) == len(runs):
        raise InputError(f"there is nothing to report on {folders[0]}. {NO_SUMMARY}")
    digests = _check_ours(out)
    assets, sections = Assets(out), []
    with closing(AnswerIndex()) as answers, ExitStack() as drafts:
        boards = group({run: answers.add(run) for run in runs if run.grading})
        rankings = [rank(board) for board in boards]
        out.mkdir(parents=True, exist_ok=True)
        for board, ranking in zip(boards, rankings, strict=True):
            inputs = find_inputs(board)
            index = write_items(board, answers.by_item(board.runs), inputs, Pictures(assets))
            sections.append(
                page.Section(ranking, index, inputs.problem, page.write_tests(ranking, assets))
            )
        tables = {b.first.suite: b.profile.published_tables() for b in boards if reference}
        files = {name: drafts.enter_context(whole_file(out / name)) for name in EXPORTS}
        exports.write_answers_csv(files[ANSWERS], boards, answers)
        downloads = {}
        for name, content in _tables(rankings, left_out, tables).items():
            files[name].write(content)
            downloads[name] = _held(content)
        for file in files.values():
            file.flush()
            digests.add(sha256_of(Path(file.name))[:_DIGITS])
        downloads[ANSWERS] = page.Download(ANSWERS, assets.add_download(Path(files[ANSWERS].name)))
        # The page comes first and lists the old exports too, so that a kill here orphans none.
        html = page.render(
            sections, assets.inline, downloads, left_out, tables, digests=sorted(digests)
        )
        write_whole(out / INDEX, html)
    assets.sweep()
    remove_drafts(out)
    return {
        "format": FORMAT,
        "report": str(out / INDEX),
        "exports": [str(out / name) for name in EXPORTS],
        "rankings": [_described(section, sections) for section in sections],
        "left_out": [{"folder": str(run.folder), "reason": NO_SUMMARY} for run in left_out],
    }


def _tables(
    rankings: Sequence[Ranking],
    left_out: Sequence[StoredRun],
    reference: Mapping[str, Sequence[PublishedTable]],
) -> dict[str, bytes]:
    exports.write_leaderboard_csv(table := io.BytesIO(), rankings, left_out)
    text = exports.markdown(rankings, left_out, reference)
    return {CSV: table.getvalue(), MARKDOWN: text.encode(errors="backslashreplace")}


def _held(content: bytes) -> page.Download:
    """In the page itself, which is all that a browser saves from file://."""
    encoded = base64.b64encode(content).decode()
    return page.Download(f"data:text/plain;charset=utf-8;base64,{encoded}")


def _described(section: page.Section, sections: Sequence[page.Section]) -> dict[str, Any]:
    board = section.ranking.board
    others = (s.ranking.board for s in sections if s is not section)
    return {
        "name": board.title,
        "suite": board.first.suite,
        "items": board.items,
        "grading": board.first.grading,
        "ranked_by": board.rank_by,
        "runs": exports.standings(section.ranking),
        "regressions": [exports.regression(board, c) for c in section.ranking.regressions],
        "apart_from": {
            other.title: why_apart(board, other)
            for other in others
            if other.first.suite == board.first.suite
        },
        "warning": section.inputs_problem,
    }


def _check_ours(out: Path) -> set[str]:
    """An earlier report may be replaced, and nothing else. Gives its exports' digests."""
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file, and a report needs a folder")
    if is_run(out):
        raise InputError(f"{out} is a run folder, with a report of its own; choose another --out")
    head = _head(out / INDEX)
    for path in filter(os.path.lexists, (out / name for name in (INDEX, *EXPORTS))):
        if not head or (path.name != INDEX and not _is_export(path, head)):
            raise InputError(
                f"{path} is not part of a report, or has been edited; "
                "move it, or choose another --out"
            )
    return {sha256_of(out / name)[:_DIGITS] for name in EXPORTS if (out / name).exists()}


def _is_export(path: Path, head: str) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    if page.EXPORTED in head:
        return sha256_of(path)[:_DIGITS] in head
    is_edited = path.stat().st_mtime > path.with_name(INDEX).stat().st_mtime + _WRITING_SECONDS
    with path.open("rb") as file:
        return file.read(100).startswith(_OPENINGS) and not is_edited


def _head(path: Path) -> str:
    """How a page of ours begins. Empty for any other file."""
    if path.is_symlink() or not path.is_file():
        return ""
    with path.open("rb") as file:
        head = file.read(1000).decode(errors="replace")
    return head if page.SIGNATURE in head else ""
