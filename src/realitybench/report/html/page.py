"""The HTML page. Figures and plots are in it as they are; its script adds sorting and the items."""

import base64
import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from inspect import getmembers, isfunction
from pathlib import Path
from typing import Any, NamedTuple

import jinja2

from realitybench.core.profiles import PublishedTable
from realitybench.core.types import Estimate
from realitybench.report import formatting
from realitybench.report.exports import APART
from realitybench.report.html import plots
from realitybench.report.html.assets import FOLDER, as_json
from realitybench.report.results.leaderboards import NO_SUMMARY, Leaderboard, why_apart
from realitybench.report.results.ranking import Ranking
from realitybench.report.results.stored_runs import StoredRun

FORMAT = 1
SIGNATURE = '<meta name="generator" content="RealityBench report'
EXPORTED = '<meta name="exports" content="'
MOST_TABLE_ROWS = 200

_HERE = Path(__file__).parent
_STYLES = ("theme.css", "page.css", "tables.css", "plots.css", "items.css", "viewer.css")
_SCRIPTS = ("parts.js", "elements.js", "answer.js", "viewer.js", "items.js", "board.js", "page.js")


@dataclass(frozen=True)
class Section:
    ranking: Ranking
    index: Sequence[str]  # the parts that list its items
    inputs_problem: str | None


class Breakdown(NamedTuple):
    tag: str
    metric: str
    rows: Mapping[str, Mapping[StoredRun, Estimate]]


def render(
    sections: Sequence[Section],
    inline: Sequence[str],
    downloads: Mapping[str, str],
    left_out: Sequence[StoredRun] = (),
    reference: Mapping[str, Sequence[PublishedTable]] | None = None,
    one_run: bool = False,
    digests: Iterable[str] = (),
) -> bytes:
    """`downloads` has each export's address, by its file name, and `digests` their contents'."""
    static = _HERE / "static"
    boards = [(section.ranking.board.id, _for_script(section)) for section in sections]
    script = "".join(
        [
            f'"use strict";\nconst FOLDER = "{FOLDER}";\n',
            *((static / name).read_text("utf-8") for name in _SCRIPTS),
            *inline,
            f"start({as_json(boards)});\n",
        ]
    )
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
        style="".join((static / name).read_text("utf-8") for name in _STYLES),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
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
        breakdowns=_breakdowns,
        why_apart=why_apart,
        NOTHING=formatting.NOTHING,
        MOST_TABLE_ROWS=MOST_TABLE_ROWS,
    )
    return templates.get_template("page.html")


def _for_script(section: Section) -> dict[str, Any]:
    board = section.ranking.board
    metrics = board.profile.answer_metrics or board.metrics
    return {
        "index": section.index,
        "runs": [run.name for run in board.runs],
        "labels": {name: board.short_label(name) for name in metrics},
    }


def _breakdowns(board: Leaderboard) -> list[Breakdown]:
    """A table for each tag and metric."""
    tables: dict[tuple[str, str], dict[str, dict[StoredRun, Estimate]]] = {}
    for run in plots.plotted_runs(board):
        for tag, rows in run.breakdowns.items():
            for value, row in rows.items():
                for metric, estimate in row.items():
                    tables.setdefault((tag, metric), {}).setdefault(value, {})[run] = estimate
    order = sorted(
        tables, key=lambda key: (key[0] != board.profile.first_table, key[1] != board.rank_by)
    )
    return [Breakdown(*key, tables[key]) for key in order]
