"""The leaderboards as data, CSV and Markdown, and the answers as CSV. Text stays text in each."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, BinaryIO

from realitybench.core.io.tables.writing import write_csv
from realitybench.core.profiles import PublishedTable
from realitybench.core.store.gradings import counted
from realitybench.report import formatting
from realitybench.report.html.item_browser import failed_checks, has_passed, non_answer
from realitybench.report.results.answer_index import AnswerIndex
from realitybench.report.results.leaderboards import NO_SUMMARY, Leaderboard, why_apart
from realitybench.report.results.private_paths import label
from realitybench.report.results.ranking import Change, Ranking
from realitybench.report.results.stored_runs import StoredRun

APART = (
    "The original authors measured these on their own items, with their own grader. "
    "They are never ranked with the runs here."
)


def standings(ranking: Ranking) -> list[dict[str, Any]]:
    board = ranking.board
    return [
        {
            "rank": ranking.rank(run),
            "name": run.name,
            "model": run.model,
            "label": run.label,
            "date": run.date,
            "earlier": run in board.earlier,
            "tied_with": [other.name for other in ranking.ties(run)],
            "not_ranked": board.why_not_ranked(run),
            "metrics": {name: estimate.value for name, estimate in run.metrics.items()},
            "intervals": {name: [e.low, e.high] for name, e in run.metrics.items()},
            "answered_only": run.answered_only,
            "served": dict(run.served),
            "scored": run.scored,
            "tallies": run.tallies,
            "total": run.total,
            "cost": run.cost,
            "median_latency": run.latency,
            "folder": str(run.folder),
        }
        for run in board.runs
    ]


def regression(board: Leaderboard, change: Change) -> str:
    metric, since = board.short_label(change.metric), change.before.period or "its undated run"
    return (
        f"{change.run.name} is really worse on {metric} than at {since}, "
        f"by {100 * abs(change.by):.1f} points ({formatting.odds(change.p_value)})."
    )


def write_leaderboard_csv(
    file: BinaryIO, rankings: Sequence[Ranking], left_out: Sequence[StoredRun]
) -> None:
    metrics = list({name: 0 for ranking in rankings for name in ranking.board.metrics})
    head = ["suite", "ranking", "ranked_by", "rank", "model", "tied_with", "not_ranked"]
    head += ["scored", "total", "cost", "median_latency"]
    head += [name + end for name in metrics for end in ("", "_low", "_high")]
    head += [*(f"{name}_answered_only" for name in metrics), "label", "date"]
    rows: list[list[object]] = [[*head]]
    for ranking in rankings:
        board = ranking.board
        for run in board.runs:
            ties = "; ".join(other.name for other in ranking.ties(run))
            row: list[object] = [run.suite, board.title, board.rank_by, ranking.rank(run)]
            row += [run.series, ties, board.why_not_ranked(run), run.scored, run.total]
            row += [run.cost, run.latency]
            for name in metrics:
                row += run.metrics[name][:3] if name in run.metrics else [None] * 3
            rows.append([*row, *map(run.answered_only.get, metrics), run.label, run.date])
    for run in left_out:
        rows.append([run.suite, None, None, None, run.series, None, NO_SUMMARY])
        rows[-1] += [*[None] * (len(head) - len(rows[-1]) - 2), run.label, run.date]
    write_csv(file, rows)


def write_answers_csv(file: BinaryIO, boards: Sequence[Leaderboard], answers: AnswerIndex) -> None:
    metrics = list({name: 0 for board in boards for name in board.metrics})

    def rows() -> Iterator[list[object]]:
        head = ["suite", "ranking", "model", "item", "repeat", "status", "passed", *metrics]
        yield [*head, "failed_checks", "detail", "tags", "prompt", "reply", "non_answer"]
        for board in boards:
            for run, grade, response, *_ in (
                a for item in answers.by_item(board.runs) for a in item
            ):
                passed, scores = has_passed(board, grade), counted(grade) or grade["scores"]
                tags = (f"{tag}={v}" for tag, values in grade["tags"].items() for v in values)
                yield [
                    *(run.suite, board.title, run.name, label(grade["item"]), grade["repeat"]),
                    *(grade["status"], passed, *map(scores.get, metrics)),
                    "; ".join(str(check["name"]) for check in failed_checks(board, grade)),
                    *(grade.get("detail"), "; ".join(tags), grade["prompt"], response.get("text")),
                    non_answer(grade),
                ]

    write_csv(file, rows())


def markdown(
    rankings: Sequence[Ranking],
    left_out: Sequence[StoredRun],
    reference: Mapping[str, Sequence[PublishedTable]],
) -> str:
    blocks = ["# RealityBench results"]
    for ranking in rankings:
        blocks += _board(ranking, [other.board for other in rankings])
    if left_out:
        blocks += ["## Left out", *(f"- {_plain(run.name)}: {NO_SUMMARY}" for run in left_out)]
    if tables := [table for of_suite in reference.values() for table in of_suite]:
        blocks += ["## Published results", APART]
        for table in tables:
            credit = f"{table.credit} {table.note}".strip()
            blocks += [f"### {table.title}", credit, _table([table.columns, *table.rows])]
    return "\n\n".join(blocks) + "\n"


def _board(ranking: Ranking, boards: Sequence[Leaderboard]) -> list[str]:
    board = ranking.board
    about = f"{formatting.counted(board.items, 'item')} from {board.data}."
    if board.ranked:
        about += f" Ranked by {board.short_label(board.rank_by or '')}, with 95% intervals. " + (
            "Ties could not be tested."
            if ranking.untested
            else "Ties are by paired tests that allow for the number of pairs."
        )
        about += " A non-answer counts as wrong."
    about += " Each model is shown by its latest complete run." * bool(board.earlier)
    labels = map(board.short_label, board.metrics)
    rows = [["Rank", "Model", *labels, "Scored", "Cost", "Median latency", "Tied with"]]
    for run in board.ranked:
        figures = [_figure(run, name) for name in board.metrics]
        spent = [formatting.dollars(run.cost), formatting.seconds(run.latency)]
        ties = "; ".join(other.name for other in ranking.ties(run))
        scored = f"{run.scored:,} of {run.total:,}" + f" ({run.not_scored})" * bool(run.not_scored)
        rows.append([str(ranking.rank(run)), run.name, *figures, scored, *spent, ties])
    notes = [f"Not ranked: {run.name}. {reason}" for run, reason in board.unranked.items()]
    notes += [
        f"Ranked apart: {', '.join(run.name for run in other.current)}. {why_apart(board, other)}"
        for other in boards
        if other is not board and other.first.suite == board.first.suite
    ]
    notes += [regression(board, c) for c in ranking.regressions if c.run in board.ranked]
    notes += [f"Note: {note}" for kind in board.notes for note in kind]
    blocks = [f"## {_plain(board.title)}", _plain(about), _table(rows) if board.ranked else ""]
    return list(filter(None, [*blocks, "\n".join(f"- {_plain(note)}" for note in notes)]))


def _figure(run: StoredRun, name: str) -> str:
    if not (e := run.metrics.get(name)):
        return formatting.NOTHING
    figure, answered = (
        f"{formatting.percent(e.value)} ({formatting.interval(e)})",
        run.answered_if_other(name),
    )
    return figure if answered is None else f"{figure}; {formatting.percent(answered)} answered only"


def _table(rows: Sequence[Sequence[str]]) -> str:
    head, *body = (f"| {' | '.join(map(_plain, row))} |" for row in rows)
    return "\n".join([head, "|---" * len(rows[0]) + "|", *body])


def _plain(text: str) -> str:
    """No markup, link, mention or new line."""
    text = re.sub(r"[\s\x00-\x1f]+", " ", text).replace("&", "&amp;").replace("<", "&lt;")
    return re.sub(r"[\\`*_\[\]|~#@]|\$(?![0-9])|:(?=//)|(?<=www)\.", r"\\\g<0>", text)
