"""`realitybench preference`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from realitybench.cli import flags
from realitybench.cli.console import dollars, end_unfinished, progress_bar, say, say_json
from realitybench.cli.option_flags import takes, takes_limits
from realitybench.imagegen.options import Options


@takes_limits
@takes(Options, "The judge", without=["routing", "send_key", "judge_style", "calibration"])
def preference(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN...", help="Runs of imagegen.")],
    logits: Annotated[
        Path | None,
        typer.Option(help="A table of run, id and logit.", show_default="HPSv3 gives them"),
    ] = None,
    reference: Annotated[
        Path | None, typer.Option(help="A saved reference.", show_default="the runs' own mean")
    ] = None,
    save_reference: Annotated[
        Path | None, typer.Option(help="Write the runs' mean logits to this file.")
    ] = None,
    data: Annotated[str | None, typer.Option(help="The runs' set, if it has moved.")] = None,
    as_json: flags.Json = False,
    **options: Any,
) -> None:
    """Add Estimated Preference and Overall to image runs, from HPSv3, logits or a judge.

    Example: realitybench preference runs/first runs/second --judge openai/gpt-6-luna
    """
    from realitybench.api import suite_and_judges
    from realitybench.cli.imagegen.figures import show_figures
    from realitybench.imagegen.preference.estimate import (
        PreferenceOptions,
        Unfinished,
        add_preference,
    )
    from realitybench.report.site import write_run_report

    _, models = suite_and_judges("imagegen", options)
    plan = PreferenceOptions(runs, logits, bool(models.judges), reference, save_reference, data)
    try:
        with progress_bar() as progress:
            added = add_preference(plan, models, progress)
    except Unfinished as why:
        end_unfinished(str(why))
    for run in runs:
        write_run_report(run)
    if as_json:
        summaries = [summary.as_json() for summary in added.summaries]
        about = {"source": added.source, "reference": added.reference, "cost": added.cost}
        say_json({**about, "runs": summaries})
        return
    for summary in added.summaries:
        show_figures(summary)
    say(f"Source: {added.source}.\nReference: {added.reference}. 50% is its level.")
    for remark in added.remarks:
        say(remark)
    if save_reference:
        say(f"The reference is saved in {save_reference}")
    if added.cost:
        say(f"Cost {dollars(added.cost)}")
