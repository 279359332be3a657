"""`realitybench run`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from realitybench.cli import flags
from realitybench.cli.console import dollars, progress_bar, say, say_json
from realitybench.cli.option_flags import takes_model
from realitybench.core.io.params import read_filters


@takes_model()
def run(
    suite: flags.SuiteName,
    model: Annotated[
        str,
        typer.Option(
            help="openai/NAME; also anthropic, gemini, openrouter, ollama, fal, hf, cmd, baseline."
        ),
    ],
    command: Annotated[
        str | None, typer.Option(help="For cmd/NAME: the shell command that answers each item.")
    ] = None,
    data: flags.Data = None,
    out: Annotated[
        Path | None, typer.Option(help="The run folder.", show_default="under runs/")
    ] = None,
    label: Annotated[
        str | None, typer.Option(help="Names the run in reports. Another label asks afresh.")
    ] = None,
    limit: flags.Limit = None,
    only: flags.Only = None,
    variant: flags.Variant = None,
    repeats: Annotated[int, typer.Option(min=1, help="Answers per item.")] = 1,
    turns: Annotated[
        int,
        typer.Option(
            min=1, help="Up to this many answers: after feedback, or after a photo's retake."
        ),
    ] = 1,
    dry_run: flags.DryRun = False,
    workers: flags.Workers = None,
    ray: flags.Ray = None,
    as_json: flags.Json = False,
    **options: Any,
) -> None:
    """Ask a model a suite's items and grade the answers. The same command again resumes.

    Example: realitybench run shapes --model openai/gpt-image-2.6-flare --limit 50
    """
    from realitybench import api
    from realitybench.cli.results import exit_if_unfinished, show_summary
    from realitybench.core.registry import load_suite
    from realitybench.core.run.selection import Selection

    selection = Selection(read_filters(only), limit, repeats)
    options |= {"label": label, "command": command}
    if dry_run:
        planned = api.plan_run(suite, model, data, out, selection, variant, turns, **options)
        preview = planned.preview()
        if as_json:
            found = preview.as_json()
            say_json({n: v for n, v in found.items() if n != "judges" or planned.models.judges})
            return
        say(f"{preview.items:,} items, {preview.requests:,} answers in all.")
        say(f"Would ask for {preview.to_ask:,}, and store them in {preview.folder}")
        if preview.estimated_cost is None:
            say("No price is known; give --price-input and --price-output, or --price-call.")
        elif preview.estimated_cost:
            most = f", and at most {dollars(preview.most_cost)}" if preview.most_cost else ""
            say(f"That would cost about {dollars(preview.estimated_cost)}{most}.")
        if turns > 1:
            say(f"An answer that goes on to later turns takes up to {turns} calls.")
        for name, calls, cost in preview.judges:
            price = "an unknown price" if cost is None else f"about {dollars(cost)}"
            say(f"The judge {name} would get {calls:,} calls, for {price}.")
        return
    options |= {**vars(selection), "variant": variant, "turns": turns, "workers": workers}
    with progress_bar() as bar:
        summary = api.run(suite, model, data=data, out=out, ray=ray, progress=bar, **options)
    show_summary(summary, load_suite(suite), as_json)
    exit_if_unfinished(summary)
