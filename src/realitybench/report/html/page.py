"""The HTML page. Figures and plots are in it as they are; its script adds sorting and the items."""

import base64
import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from inspect import getmembers, isfunction
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlencode

import jinja2

from realitybench.core.paired import SIGNIFICANCE
from realitybench.core.profiles import PublishedTable
from realitybench.report import formatting
from realitybench.report.exports import APART
from realitybench.report.html import definitions, plots, trends
from realitybench.report.html.assets import FOLDER, Assets, as_json
from realitybench.report.html.item_browser import ItemIndex
from realitybench.report.results.breakdowns import Breakdown, breakdowns
from realitybench.report.results.leaderboards import NO_SUMMARY, Leaderboard, why_apart
from realitybench.report.results.ranking import Ranking
from realitybench.report.results.stored_runs import StoredRun

FORMAT = 1
SIGNATURE = '<meta name="generator" content="RealityBench report'
EXPORTED = '<meta name="exports" content="'
MOST_TABLE_ROWS = 200
MOST_HEAD_TO_HEAD = 20  # runs; any other pair's test shows when the two are set side by side

_HERE = Path(__file__).parent
_STYLES = ("theme", "page", "tables", "plots", "items", "viewer", "answer")
_SCRIPTS = (
    *("parts", "address", "elements", "terms", "pictures", "checks", "answer", "viewer"),
    *("items", "pair", "board", "page"),
)


@dataclass(frozen=True)
class Section:
    ranking: Ranking
    index: ItemIndex
    inputs_problem: str | None
    tests: str | None  # the part that holds them, if there are any

    @cached_property
    def breakdowns(self) -> list[Breakdown]:
        return breakdowns(self.ranking.board)


class Download(NamedTuple):
    address: str
    parts: Sequence[str] = ()  # that hold it, for a page that is opened from file://


def write_tests(ranking: Ranking, assets: Assets) -> str | None:
    """For a pair of runs: their numbers, the metric, the first's figure less the other's, and p."""
    number = {run: at for at, run in enumerate(ranking.board.runs)}
    metric = ranking.board.rank_by
    tests = [(a, b, metric, t.a - t.b, t.p_value) for (a, b), t in ranking.tests.items()]
    tests += [(c.run, c.before, c.metric, c.by, c.p_value) for c in ranking.changes.values()]
    rows = (
        [number[a], number[b], name, round(by, 4), formatting.odds(p), p < SIGNIFICANCE]
        for a, b, name, by, p in tests
    )
    return assets.add_part([*map(as_json, rows)]) if tests else None


def render(
    sections: Sequence[Section],
    inline: Sequence[str],
    downloads: Mapping[str, Download],
    left_out: Sequence[StoredRun] = (),
    reference: Mapping[str, Sequence[PublishedTable]] | None = None,
    one_run: bool = False,
    digests: Iterable[str] = (),
) -> bytes:
    """`downloads` has each export by its file name, and `digests` those of their contents."""
    static = _HERE / "static"
    boards = [(section.ranking.board.id, _for_script(section)) for section in sections]
    script = "".join(
        [
            f'"use strict";\nconst FOLDER = "{FOLDER}";\n',
            *((static / f"scripts/{name}.js").read_text("utf-8") for name in _SCRIPTS),
            *inline,
            f"start({as_json(boards)}, {as_json(definitions.MARKS)});\n",
        ]
    )
    theme_script = (static / "scripts/theme.js").read_text("utf-8")
    page = _template().render(
        signature=f'{SIGNATURE} {FORMAT}">\n{EXPORTED}{" ".join(digests)}">',
        sections=sections,
        downloads=downloads,
        left_out=left_out,
        reference=reference or {},
        one_run=one_run,
        no_summary=NO_SUMMARY,
        apart=APART,
        font=base64.b64encode((static / "inter.woff2").read_bytes()).decode(),
        style="".join((static / f"styles/{name}.css").read_text("utf-8") for name in _STYLES),
        script=script,
        theme_script=theme_script,
        script_hashes=[
            base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()
            for code in (theme_script, script)
        ],
    )
    return page.encode(errors="backslashreplace")


@cache
def _template() -> jinja2.Template:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_HERE / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(getmembers(formatting, isfunction))
    templates.globals.update(
        plots=plots.plots,
        plotted_runs=plots.plotted_runs,
        trends=trends,
        define=definitions,
        address=_address,
        models_by_boards=_models_by_boards,
        why_apart=why_apart,
        NOTHING=formatting.NOTHING,
        MOST_TABLE_ROWS=MOST_TABLE_ROWS,
        MOST_HEAD_TO_HEAD=MOST_HEAD_TO_HEAD,
    )
    return templates.get_template("page.html")


def _for_script(section: Section) -> dict[str, Any]:
    board = section.ranking.board
    profile, glossary = board.profile, board.profile.glossary
    of_answers = profile.answer_metrics or board.metrics
    names = dict.fromkeys([*trends.trend_metrics(board), *of_answers])
    return {
        "index": section.index.parts,
        "aspects": sorted(section.index.aspects),
        "tests": section.tests,
        "runs": [
            {
                "key": run.key,
                "name": run.name,
                "figures": {n: e.value for n, e in run.metrics.items() if n in names},
            }
            for run in board.runs
        ],
        "current": len(board.current),
        "headline": trends.trend_metrics(board),
        "answerMetrics": of_answers,
        "figures": [
            [name, [board.short_label(name), definitions.of_figure(board, name), board.sign(name)]]
            for name in names
        ],
        "terms": [*{**glossary.figures, **glossary.tags, **glossary.terms}.items()],
        "sides": profile.check_sides,
    }


def _address(board: Leaderboard, query: Mapping[str, str] | None = None) -> str:
    return f"#{board.id}" + (f"?{urlencode(query, errors='replace')}" if query else "")


def _models_by_boards(boards: Sequence[Leaderboard]) -> list[dict[Leaderboard, StoredRun]]:
    """A row for each model: its ranked run on each board, or else its latest."""
    rows: dict[int, dict[Leaderboard, StoredRun]] = {}
    for board in boards:
        for run in [*board.unranked, *board.ranked]:
            rows.setdefault(run.mark, {})[board] = run
    return [rows[mark] for mark in sorted(rows)]
