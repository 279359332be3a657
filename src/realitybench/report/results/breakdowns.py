"""A board's figures by tag, and where each run is weakest."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from realitybench.core.types import Estimate
from realitybench.report.results.leaderboards import Leaderboard
from realitybench.report.results.stored_runs import Metrics, StoredRun


class RowFigure(NamedTuple):
    row: str
    metric: str
    estimate: Estimate
    weakness: float  # 0 for the best that the metric can be, and 1 for the worst


class WeakSpot(NamedTuple):
    figure: RowFigure
    equals: int  # the other rows that are as weak


@dataclass(frozen=True)
class Breakdown:
    board: Leaderboard
    tag: str
    metrics: Sequence[str]  # the one that ranks comes first
    rows: Mapping[str, Mapping[StoredRun, Metrics]]

    @property
    def is_numbered(self) -> bool:
        return all(map(is_number, self.rows))

    @property
    def can_differ(self) -> bool:
        return len(self.rows) > 1

    def figure(self, row: str, run: StoredRun, metric: str | None) -> RowFigure | None:
        """Without that metric it is the row's weakest, so that an empty cell hides no weakness."""
        figures = {
            name: RowFigure(row, name, e, e.value if self.board.sign(name) < 0 else 1 - e.value)
            for name, e in self.rows[row].get(run, {}).items()
        }
        if metric in figures:
            return figures[metric]
        telling = [figures[n] for n in self.board.profile.weakness_metrics if n in figures]
        return _weakest(telling or figures.values())

    def order(self, metric: str | None = None) -> list[str]:
        """Numbers in their own order, and any other rows weakest first."""
        if self.is_numbered:
            return sorted(self.rows, key=float)

        def weakness(row: str) -> float:
            figures = (self.figure(row, run, metric) for run in self.rows[row])
            return fmean([figure.weakness for figure in figures if figure] or [0])

        return sorted(self.rows, key=lambda row: -weakness(row))

    def weak_spot(self, run: StoredRun) -> WeakSpot | None:
        figures = [figure for row in self.rows if (figure := self.figure(row, run, None))]
        telling = [f for f in figures if f.metric in self.board.profile.weakness_metrics] or figures
        if not (weakest := _weakest(telling)):
            return None
        return WeakSpot(weakest, sum(f.weakness == weakest.weakness for f in telling) - 1)


def breakdowns(board: Leaderboard) -> list[Breakdown]:
    """The profile's first table leads."""
    tables: dict[str, dict[str, dict[StoredRun, Metrics]]] = {}
    for run in board.comparable:
        for tag, rows in run.breakdowns.items():
            for row, figures in rows.items():
                tables.setdefault(tag, {}).setdefault(row, {})[run] = figures
    found = []
    for tag in sorted(tables, key=lambda tag: tag != board.profile.first_table):
        names = {name: 0 for row in tables[tag].values() for cell in row.values() for name in cell}
        if metrics := sorted(names, key=lambda name: name != board.rank_by):
            found.append(Breakdown(board, tag, metrics, tables[tag]))
    return found


def is_number(text: str) -> bool:
    try:
        return math.isfinite(float(text))
    except ValueError:
        return False


def _weakest(figures: Iterable[RowFigure]) -> RowFigure | None:
    """Of equals, the one that rests on the most answers."""
    return max(figures, key=lambda figure: (figure.weakness, figure.estimate.n), default=None)
