"""A summary, as a person reads it."""

import logging
from collections.abc import Mapping

from realitybench.cli.console import dollars, end_unfinished, say, say_json, say_table
from realitybench.core.errors import name_some
from realitybench.core.run.grading import SCORED, UNSCORED
from realitybench.core.suite import Suite
from realitybench.core.summary import NO_VERDICT, NON_ANSWERS, Summary
from realitybench.core.types import Estimate

log = logging.getLogger(__name__)

MOST_PROBLEMS = 20
MOST_LONG_COLUMNS = 3  # a table with more shortens its intervals


def show_summary(summary: Summary, suite: Suite, as_json: bool) -> None:
    labels = suite.labels
    _name_problems(summary)
    if as_json:
        say_json(summary.as_json())
        return
    # The headline comes last, where it is still on the screen.
    for tag, rows in summary.breakdowns.items():
        _table(tag, rows, labels)
    served = f", served as {name_some(summary.served)}" if summary.served else ""
    say(f"{summary.suite}: {summary.model}{served}")
    rest = [f"{n:,} {status}" for status, n in summary.counts.items() if n and status != SCORED]
    say("; ".join([f"Scored {summary.scored:,} of {summary.total:,}", *rest]))
    if wrong := sum(summary.counts[s] for s in NON_ANSWERS) + summary.tallies.get(NO_VERDICT, 0):
        say(f"Non-answers, which count as wrong: {wrong:,}")
    for name in dict.fromkeys([*summary.headline, *summary.metrics]):
        say(f"{labels[name]}: {_headline(summary, name, name in suite.percentages)}")
    for turn, metrics in enumerate(summary.turns, 1):
        shown = (f"{labels[n]} {metrics[n].value:.1%}" for n in summary.headline if n in metrics)
        say(f"After turn {turn}: {', '.join(shown) or 'no figure yet'}")
    for name, count in summary.tallies.items():
        say(f"{labels.get(name, name.capitalize())}: {count:,}")
    if spent := _spending(summary.cost, summary.median_latency):
        say(("The model: " if summary.judges else "") + ". ".join(spent))
    if summary.cost is None and summary.folder and summary.median_latency is not None:
        say("The cost is unknown: the model states none, and no price is known for it.")
    for judge in summary.judges:
        spent = _spending(judge.cost, judge.median_latency)
        say(". ".join([f"The judge {judge.model}: {judge.calls:,} replies", *spent]))
    if summary.not_ranked:
        say(f"This result stays out of rankings. {summary.not_ranked}")
    for note in summary.notes:
        say(note)
    if summary.folder:
        say(f"Stored in {summary.folder}")
    if summary.report:
        say(f"Report: {summary.report}")


def exit_if_unfinished(summary: Summary) -> None:
    if not summary.finished:
        advice = " It asks a judge that was down again, but an unclear reply needs a fallback."
        end_unfinished(
            summary.stopped, advice if summary.judges and summary.counts[UNSCORED] else ""
        )


def _spending(cost: float | None, latency: float | None) -> list[str]:
    spent = [f"Cost {dollars(cost)}"] if cost else []
    return spent if latency is None else [*spent, f"Median latency {latency:.2f} s"]


def _headline(summary: Summary, name: str, is_percentage: bool) -> str:
    estimate, answered = summary.metrics[name], summary.answered_only.get(name)
    form = "{:.1%}" if is_percentage or name in summary.headline else "{:.3f}"
    text = form.format(estimate.value)
    if "%" in form:
        text += f" (95% interval {estimate.low:.1%} to {estimate.high:.1%})"
    if name in summary.ranges:
        text += "; repeats range from {:.1%} to {:.1%}".format(*summary.ranges[name])
    if answered and answered.value != estimate.value:
        text += f"; {form.format(answered.value)} over the answered items alone"
    return text


def _table(tag: str, rows: Mapping[str, Mapping[str, Estimate]], labels: Mapping[str, str]) -> None:
    fullest_first = sorted(rows.values(), key=len, reverse=True)
    metrics = list(dict.fromkeys(name for row in fullest_first for name in row))
    is_wide = len(metrics) > MOST_LONG_COLUMNS
    titles = [labels[name] + " (95% interval)" * (not is_wide) for name in metrics]
    lines = [[f"By {tag}", "Answers", *titles]]
    for value, row in rows.items():
        cells = [_cell(row.get(name), is_wide) for name in metrics]
        lines.append([value, f"{max(e.n for e in row.values()):7,}", *cells])
    say_table(lines)
    say()


def _cell(estimate: Estimate | None, short: bool) -> str:
    if not estimate:
        return "     -"
    value, low, high, _ = estimate
    if short:
        return f"{value:6.1%} ({100 * low:.0f}-{100 * high:.0f})"
    return f"{value:6.1%}  ({low:.1%} to {high:.1%})"


def _name_problems(summary: Summary) -> None:
    """Each cause gets a line, so that a thousand absent files cannot hide one broken file."""
    by_cause: dict[tuple[str, str], list[str]] = {}
    for problem in summary.problems:
        by_cause.setdefault((problem["status"], problem["detail"]), []).append(problem["id"])
    for (status, detail), ids in list(by_cause.items())[:MOST_PROBLEMS]:
        log.warning("%s: %s%s", name_some(ids, 10), status, f": {detail}" if detail else "")
    if len(by_cause) > MOST_PROBLEMS or any(len(ids) > 10 for ids in by_cause.values()):
        log.warning("--json lists all %d under 'problems'.", len(summary.problems))
