"""`realitybench demo`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from realitybench.cli import flags
from realitybench.cli.console import printable, say, say_json

if TYPE_CHECKING:
    from realitybench.core.suite import Suite
    from realitybench.core.summary import Summary

MOST_METRICS = 4
NEXT = "run photo --data photo:field --model openai/gpt-6-luna"


def demo(
    out: Annotated[Path, typer.Option(help="The folder for its runs and report.")] = Path(
        "realitybench-demo"
    ),
    as_json: flags.Json = False,
) -> None:
    """Grade baselines and a model's recorded answers, and write a report. It needs no key.

    Example: realitybench demo
    """
    from realitybench.core.needs import our_command
    from realitybench.demo import recording, runs, story
    from realitybench.doctor import needs_of

    def tell(text: str = "") -> None:
        print(printable(text), file=sys.stderr if as_json else sys.stdout, flush=True)

    runs.prepare_folder(out)
    tell("Grading baselines and recorded answers. The first time takes a minute or two.")
    tell(f"{recording.NOTE}\n")
    suites: dict[str, Any] = {}
    summaries, skipped = [], {}
    for name in runs.SUITES:
        if name == "web" and not (browser := needs_of(name)[0]).found:
            skipped[name] = f"{browser.problem}."
            skipped[name] += f" Get it with: {browser.command}" if browser.command else ""
            tell(f"web: left out. {skipped[name]}\n")
            continue
        contest = runs.contest(name, out)
        tell(f"{name}: {contest.about}")
        suites[name] = {"about": contest.about, "runs": []}
        for summary in contest.play(out):
            summaries.append(summary)
            suites[name]["runs"].append(summary.as_json())
            tell(f"  {summary.model:26}{_figures(contest.suite, summary)}")
        tell()
    report, ours = runs.write_report(summaries, out), our_command()
    stories = (story.tell_failure(s.folder) for s in summaries if s.suite == "web" and s.folder)
    failures = list(filter(None, stories))
    if as_json:
        ending = {"report": str(report), "next": f"{ours} {NEXT}"}
        say_json({"suites": suites, "skipped": skipped, "failures": failures, **ending})
    else:
        for failure in failures:
            say(f"{failure}\n")
        say(f"Report, with every answer and its evidence: {report.resolve()}")
        say(f"Next, a real model (set OPENAI_API_KEY, or see '{ours} doctor'):")
        say(f"  {ours} {NEXT}")
    if not all(summary.finished for summary in summaries):
        sys.exit("Some answers have no grade. The same command tries those again.")


def _figures(suite: "Suite", summary: "Summary") -> str:
    shown = summary.headline[:MOST_METRICS]
    figures = [f"{suite.labels[name]} {summary.metrics[name].value:4.0%}" for name in shown]
    if summary.problems:
        first = summary.problems[0]
        figures.append(f"{len(summary.problems)} not scored: {first['detail'] or first['status']}")
    return "   ".join(figures)
