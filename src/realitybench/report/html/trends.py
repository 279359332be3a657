"""A metric over a board's labels or dates. templates/plots.html draws it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from realitybench.core.types import Estimate
from realitybench.report.html.axes import Axis, share_axis
from realitybench.report.html.plots import MOST_RUNS, shortened
from realitybench.report.results.leaderboards import Leaderboard
from realitybench.report.results.ranking import Change, Ranking
from realitybench.report.results.stored_runs import StoredRun

MOST_TICKS = {"narrow": 3, "wide": 4}
LONGEST_TICK = 13
SPREAD = 0.3  # of a period's width, over which its points stand apart


class TrendPoint(NamedTuple):
    run: StoredRun
    x: float
    y: Estimate
    change: Change | None


@dataclass(frozen=True)
class Trend:
    metric: str
    y: Axis
    periods: Sequence[str]
    lines: Sequence[Sequence[TrendPoint]]
    left_out: int  # models

    @property
    def ticks(self) -> dict[str, list[tuple[float, str]]]:
        """For each width of plot. The latest period always has one."""
        count = len(self.periods)
        every = [
            (round(100 * (at + 0.5) / count, 2), shortened(period or "undated", LONGEST_TICK))
            for at, period in enumerate(self.periods)
        ]
        return {size: every[:: -math.ceil(count / most)] for size, most in MOST_TICKS.items()}


def trend_periods(board: Leaderboard) -> list[str]:
    """The labels, and the days of models that ran on several. Empty if there is only one."""
    used = {r.period for runs in board.histories for r in runs if r.label or len(runs) > 1}
    return [period for period in board.periods if period in used] if len(used) > 1 else []


def trend_metrics(board: Leaderboard) -> list[str]:
    return list(dict.fromkeys(filter(None, [board.rank_by, *board.headline])))


def trend(ranking: Ranking, metric: str) -> Trend | None:
    board = ranking.board
    periods = trend_periods(board)
    histories = [
        runs
        for history in board.histories
        if (
            runs := [
                run
                for run in history
                if run.period in periods and metric in run.metrics and run not in board.incomplete
            ]
        )
    ]
    if len({run.period for runs in histories for run in runs}) < 2:
        return None
    # Where not all fit, a regression is the last thing to leave out.
    fallen = {change.run.series for change in ranking.regressions if change.metric == metric}
    kept = sorted(histories, key=lambda runs: (runs[0].series not in fallen, runs[0].mark))
    kept = sorted(kept[:MOST_RUNS], key=lambda runs: runs[0].mark)
    lines = []
    for number, runs in enumerate(kept):
        shift = 0.5 + SPREAD * ((number + 0.5) / len(kept) - 0.5)
        places = (round(100 * (periods.index(r.period) + shift) / len(periods), 2) for r in runs)
        lines.append(
            [
                TrendPoint(run, x, run.metrics[metric], ranking.changes.get((run, metric)))
                for run, x in zip(runs, places, strict=True)
            ]
        )
    y = share_axis(board.short_label(metric), (v for line in lines for p in line for v in p.y[:3]))
    return Trend(metric, y, periods, lines, len(histories) - len(kept))
