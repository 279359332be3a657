"""What a board's plots show, and where. templates/plots.html draws them."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from realitybench.core.profiles import BarPlot, LinePlot, ScatterPlot
from realitybench.core.statistics import wilson
from realitybench.core.types import Estimate
from realitybench.report import formatting
from realitybench.report.html.axes import Axis, PointLabel, axis, place_labels, share_axis
from realitybench.report.results.breakdowns import is_number
from realitybench.report.results.leaderboards import Leaderboard
from realitybench.report.results.stored_runs import StoredRun

WIDTHS = {"narrow": 250, "wide": 420}  # the least, in pixels, at which each set of labels shows
MOST_LEVELS = 14  # more are pooled, since a level of a few items is mostly noise
MOST_BARS, MOST_ROWS = 40, 60
MOST_RUNS = 12  # more cannot be told apart in a plot
LONGEST_LABEL = 26


class ChartPoint(NamedTuple):
    run: StoredRun
    x: Estimate
    y: Estimate
    words: str


class Guide(NamedTuple):
    text: str
    points: list[tuple[float, float]]


@dataclass(frozen=True)
class XYChart:
    title: str
    caption: str
    metrics: Sequence[str]
    x: Axis
    y: Axis
    points: Sequence[ChartPoint]
    joined: bool = False  # a line through each run's points
    guides: Sequence[Guide] = ()

    @property
    def labels(self) -> dict[str, list[PointLabel]]:
        marks = [
            (_short(p.run.series), self.x.at(p.x.value), 100 - self.y.at(p.y.value))
            for p in self.points
            if not self.joined
        ]
        return {size: place_labels(marks, width) for size, width in WIDTHS.items()}


@dataclass(frozen=True)
class BarChart:
    title: str
    caption: str
    metrics: Sequence[str]
    x: Axis
    rows: Mapping[str, Mapping[StoredRun, Estimate]]
    as_bars: bool

    @property
    def is_long(self) -> bool:
        return len(self.rows) > 14


def plotted_runs(board: Leaderboard) -> list[StoredRun]:
    return board.comparable[:MOST_RUNS]


def plots(board: Leaderboard) -> list[XYChart | BarChart]:
    runs = plotted_runs(board)
    found: list[XYChart | BarChart | None] = []
    for plot in board.profile.plots or _plain_plots(board):
        if isinstance(plot, ScatterPlot):
            found.append(_against(plot, board, runs))
        elif isinstance(plot, LinePlot):
            found.append(_along(plot, board, runs))
        else:
            found.append(_by(plot, board, runs))
    drawn = filter(None, [*found, _against_cost(board, runs)])
    return sorted(drawn, key=lambda plot: isinstance(plot, BarChart) and plot.is_long)


def _plain_plots(board: Leaderboard) -> Iterator[ScatterPlot | LinePlot | BarPlot]:
    if len(board.headline) > 1:
        y, x = board.headline[:2]
        yield ScatterPlot(f"{board.short_label(y)} against {board.short_label(x)}", "", x, y)
    if metric := board.rank_by:
        for tag in {tag: 0 for run in board.runs for tag in run.breakdowns}:
            yield BarPlot(f"{board.short_label(metric)} by {tag}", "", tag, metric)


def _against(plot: ScatterPlot, board: Leaderboard, runs: Sequence[StoredRun]) -> XYChart | None:
    points = [
        ChartPoint(run, x, y, f"{_said(board, plot.x, x)}, {_said(board, plot.y, y)}")
        for run in runs
        if (x := run.metrics.get(plot.x)) and (y := run.metrics.get(plot.y))
    ]
    if not points:
        return None
    xs, ys = [v for p in points for v in p.x[:3]], [v for p in points for v in p.y[:3]]
    if plot.diagonal:
        xs = ys = xs + ys
    across = share_axis(board.short_label(plot.x), xs)
    up = share_axis(board.short_label(plot.y), ys)
    guides = [Guide("", [(0, 100), (100, 0)])] if plot.diagonal else []
    steps = [across.low + (across.high - across.low) * n / 200 for n in range(201)]
    for text, curve in plot.curves.items():
        inside = [at for at in steps if up.low <= curve(at) <= up.high]
        if inside:
            guides.append(Guide(text, [(across.at(v), 100 - up.at(curve(v))) for v in inside]))
    return XYChart(plot.title, plot.caption, [plot.y, plot.x], across, up, points, guides=guides)


def _against_cost(board: Leaderboard, runs: Sequence[StoredRun]) -> XYChart | None:
    costs = {run: cost for run in runs if (cost := run.cost_per_answer) is not None}
    if sum(map(bool, costs.values())) < 2 or not (metric := board.rank_by):
        return None
    points = []
    for run, cost in costs.items():
        score, price = run.metrics[metric], 100 * cost
        words = f"{_said(board, metric, score)}, {formatting.dollars(price)} per 100 answers"
        points.append(ChartPoint(run, Estimate(price, price, price, 0), score, words))
    label = board.short_label(metric)
    x = axis("Cost of 100 answers", [0, *(p.x.value for p in points)], formatting.dollars)
    y = share_axis(label, (value for p in points for value in p.y[:3]))
    caption = (
        f"{'Higher' if board.sign(metric) > 0 else 'Lower'} is better, and further left is cheaper."
    )
    return XYChart(f"{label} against cost", caption, [metric], x, y, points)


def _along(plot: LinePlot, board: Leaderboard, runs: Sequence[StoredRun]) -> XYChart | None:
    rows = _rows(runs, plot.tag, plot.metric)
    levels = sorted(filter(is_number, rows), key=float)
    if not levels:
        return None
    pooled = math.ceil(len(levels) / MOST_LEVELS)
    points = []
    for run in runs:
        covered = board.coverage[run]
        for start in range(0, len(levels), pooled):
            part = {n: rows[n][run] for n in levels[start : start + pooled] if run in rows[n]}
            if part:
                middle = fmean(map(float, part), [max(e.n, 1) for e in part.values()])
                y = _pooled([*part.values()], covered.items / max(covered.answers, 1))
                span = " to ".join(dict.fromkeys(end(part, key=float) for end in (min, max)))
                words = f"{plot.tag} {span}, {_said(board, plot.metric, y)}"
                points.append(ChartPoint(run, Estimate(middle, middle, middle, y.n), y, words))
    caption = plot.caption + (f" A point pools up to {pooled} levels." if pooled > 1 else "")
    x = axis(formatting.in_words(plot.tag), map(float, levels), "{:g}".format)
    y_axis = share_axis(board.short_label(plot.metric))
    return XYChart(plot.title, caption, [plot.metric], x, y_axis, points, joined=True)


def _pooled(rates: Sequence[Estimate], items_per_answer: float) -> Estimate:
    """Repeats of an item are not independent, so the interval counts only the items."""
    if len(rates) == 1:
        return rates[0]
    weights = [max(rate.n, 1) for rate in rates]
    mean = min(max(fmean([rate.value for rate in rates], weights), 0), 1)
    return Estimate(mean, *wilson(mean, max(sum(weights) * items_per_answer, 1)), sum(weights))


def _by(plot: BarPlot, board: Leaderboard, runs: Sequence[StoredRun]) -> BarChart | None:
    rows = _rows(runs, plot.tag, plot.metric)
    if not 0 < len(rows) <= MOST_ROWS:
        return None
    if plot.hardest_first:
        rows = dict(sorted(rows.items(), key=lambda row: fmean(e.value for e in row[1].values())))
    if plot.as_failures:
        rows = {
            value: {
                run: Estimate(1 - e.value, 1 - e.high, 1 - e.low, e.n) for run, e in row.items()
            }
            for value, row in rows.items()
        }
    x = share_axis("Checks failed" if plot.as_failures else board.short_label(plot.metric))
    as_bars = len(rows) * len(runs) <= MOST_BARS
    return BarChart(plot.title, plot.caption, [plot.metric], x, rows, as_bars)


def _rows(runs: Sequence[StoredRun], tag: str, metric: str) -> dict[str, dict[StoredRun, Estimate]]:
    rows: dict[str, dict[StoredRun, Estimate]] = {}
    for run in runs:
        for value, row in run.breakdowns.get(tag, {}).items():
            if metric in row:
                rows.setdefault(value, {})[run] = row[metric]
    return rows


def _said(board: Leaderboard, metric: str, e: Estimate) -> str:
    return f"{board.short_label(metric)} {formatting.percent(e.value)} ({formatting.interval(e)})"


def _short(name: str) -> str:
    return shortened(re.sub(r"^[^(,]*/(?=.)", "", name), LONGEST_LABEL)  # without the provider


def shortened(text: str, longest: int) -> str:
    half = longest // 2
    return text if len(text) <= longest else f"{text[: longest - half - 1]}…{text[-half:]}"
