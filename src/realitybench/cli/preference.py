"""`realitybench preference`."""

from pathlib import Path
from typing import Annotated

import typer

from realitybench.cli import asking, flags, judge_flags
from realitybench.cli.console import dollars, plain_errors, progress_bar, say, say_json


def preference(
    context: typer.Context,
    runs: Annotated[list[Path], typer.Argument(metavar="RUN...", help="Runs of imagegen.")],
    logits: Annotated[
        Path | None,
        typer.Option(help="A table of run, id and logit.", show_default="HPSv3 gives them"),
    ] = None,
    judge: judge_flags.Judge = None,
    reference: Annotated[
        Path | None, typer.Option(help="A saved reference.", show_default="the runs' own mean")
    ] = None,
    save_reference: Annotated[
        Path | None, typer.Option(help="Write the runs' mean logits to this file.")
    ] = None,
    data: Annotated[str | None, typer.Option(help="The runs' suite file, if it has moved.")] = None,
    as_json: flags.Json = False,
    judge_base_url: judge_flags.BaseUrl = None,
    judge_api_key_env: judge_flags.ApiKeyEnv = None,
    judge_param: judge_flags.Param = None,
    judge_max_tokens: judge_flags.MaxTokens = None,
    judge_price_input: judge_flags.PriceInput = None,
    judge_price_output: judge_flags.PriceOutput = None,
    judge_price_call: judge_flags.PriceCall = None,
    concurrency: asking.Concurrency = None,
    retries: asking.Retries = asking.RETRIES,
    timeout: asking.Timeout = asking.TIMEOUT,
    max_cost: asking.MaxCost = None,
) -> None:
    """Add Estimated Preference and Overall to image runs, from HPSv3, logits or a judge.

    Example: realitybench preference runs/first runs/second --judge openai/gpt-6-luna
    """
    from realitybench.api import build_judges
    from realitybench.core.run.asking import Pace
    from realitybench.imagegen.names import CAPABILITY, OVERALL, PREFERENCE
    from realitybench.imagegen.preference.adding import Plan, Unfinished, add_preference
    from realitybench.report import write_run_report

    with plain_errors(resumable=True):
        suite = judge_flags.suite_with(context.params)
        judges = build_judges(suite, concurrency, timeout) if judge else None
        plan = Plan(runs, logits, judges, reference, save_reference, data)
        try:
            with progress_bar() as progress:
                added = add_preference(plan, Pace(retries=retries, max_cost=max_cost), progress)
        except Unfinished as why:
            asking.end_unfinished(str(why))
        for run in runs:
            write_run_report(run)
        if as_json:
            summaries = [summary.as_json() for summary in added.summaries]
            about = {"source": added.source, "reference": added.reference, "cost": added.cost}
            say_json({**about, "runs": summaries})
            return
        for summary in added.summaries:
            say(f"{summary.model} ({summary.folder})")
            for name in (CAPABILITY, PREFERENCE, OVERALL):
                figure = "none, since no image is judged"
                if e := summary.metrics.get(name):
                    figure = (
                        f"{e.value:.1%} (95% interval {e.low:.1%} to {e.high:.1%}; {e.n:,} images)"
                    )
                say(f"  {suite.labels[name]}: {figure}")
        say(f"Source: {added.source}.\nReference: {added.reference}. 50% is its level.")
        for remark in added.remarks:
            say(remark)
        if save_reference:
            say(f"The reference is saved in {save_reference}")
        if added.cost:
            say(f"Cost {dollars(added.cost)}")
