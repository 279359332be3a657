"""A run's main figures, for the commands that change those of several runs."""

from realitybench.cli.console import say
from realitybench.core.summary import Summary
from realitybench.imagegen.suite import Imagegen


def show_figures(summary: Summary) -> None:
    say(f"{summary.model} ({summary.folder})")
    for name, e in summary.metrics.items():
        figure = f"{e.value:.1%} (95% interval {e.low:.1%} to {e.high:.1%}; {e.n:,} images)"
        say(f"  {Imagegen.labels[name]}: {figure}")
    if not summary.headline:
        say("  No image is judged, so it has no pass rate.")
