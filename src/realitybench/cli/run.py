"""`realitybench run`."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from realitybench.cli import flags
from realitybench.cli.console import plain_errors, printable, progress_bar, say, say_json


def _option(panel: str, text: str, **more: Any) -> Any:
    return typer.Option(help=text, rich_help_panel=panel, **more)


def run(
    suite: flags.SuiteName,
    model: Annotated[str, typer.Option(help="openai/NAME, fal/NAME, hf/NAME or baseline/NAME.")],
    data: flags.Data = None,
    out: Annotated[
        Path | None, typer.Option(help="The run folder.", show_default="under runs/")
    ] = None,
    limit: flags.Limit = None,
    only: flags.Only = None,
    variant: flags.Variant = None,
    repeats: Annotated[int, typer.Option(min=1, help="Answers per item.")] = 1,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Count what would be asked, and ask nothing.")
    ] = False,
    as_json: flags.Json = False,
    base_url: Annotated[str | None, _option("Model", "The endpoint's address.")] = None,
    api_key_env: Annotated[
        str | None, _option("Model", "The environment variable with the key.", metavar="NAME")
    ] = None,
    via: Annotated[
        str | None, _option("Model", "How to get pictures: images, chat, gemini or svg.")
    ] = None,
    size: Annotated[str | None, _option("Model", "The pictures' size.", metavar="WxH")] = None,
    param: Annotated[
        list[str] | None,
        _option("Model", "A field for each request, as JSON or text.", metavar="KEY=VALUE"),
    ] = None,
    max_tokens: Annotated[
        int | None, _option("Model", "The longest reply.", min=1, show_default="by suite")
    ] = None,
    concurrency: Annotated[
        int | None, _option("Pace", "Requests in flight.", min=1, show_default="16; 1 for hf/")
    ] = None,
    retries: Annotated[int, _option("Pace", "Further tries after a failure.", min=0)] = 5,
    timeout: Annotated[float, _option("Pace", "Seconds to wait for one reply.")] = 600,
    workers: flags.Workers = None,
    max_cost: Annotated[
        float | None, _option("Cost", "Stop before the run costs more US dollars.", min=0)
    ] = None,
    price_input: Annotated[
        float | None, _option("Cost", "Dollars per million input tokens.", min=0)
    ] = None,
    price_output: Annotated[
        float | None, _option("Cost", "Dollars per million output tokens.", min=0)
    ] = None,
    price_call: Annotated[float | None, _option("Cost", "Dollars per call.", min=0)] = None,
    *,
    suite_options: flags.SuiteOptions,
) -> None:
    """Ask a model a suite's items and grade the answers. The same command again resumes.

    Example: realitybench run shapes --model openai/gpt-image-1 --data vvr:fast --limit 50
    """
    from realitybench.api import default_concurrency, plan_run
    from realitybench.cli.results import show_summary
    from realitybench.core.registry import load_suite
    from realitybench.core.run.asking import Pace
    from realitybench.core.run.costs import Prices
    from realitybench.core.selection import Selection
    from realitybench.models.options import ModelOptions

    with plain_errors(resumable=True):
        params = {name: _json_or_text(value) for name, value in flags.pairs(param, "--param")}
        options = ModelOptions(base_url, api_key_env, via, size, params, max_tokens, timeout)
        selection = Selection(flags.filters(only), limit, repeats)
        planned = plan_run(
            load_suite(suite, suite_options), model, options, data, selection, out, variant
        )
        if dry_run:
            preview = planned.preview()
            if as_json:
                say_json({**vars(preview), "folder": str(preview.folder)})
            else:
                say(f"{preview.items:,} items, {preview.requests:,} answers in all.")
                say(f"Would ask for {preview.to_ask:,}, and store them in {preview.folder}")
            return
        pace = Pace(concurrency or default_concurrency(model), retries, max_cost)
        prices = Prices(price_input, price_output, price_call)
        with progress_bar() as progress:
            summary = planned.execute(pace, prices, workers, progress)
        show_summary(summary, planned.suite.labels, as_json)
        if not summary.finished:
            sys.stdout.flush()
            why = f"Stopped: {summary.stopped}." if summary.stopped else "The run is unfinished."
            sys.exit(printable(f"{why} The same command resumes, and pays only for the rest."))


def _json_or_text(value: str) -> object:
    try:
        parsed = json.loads(value)
        json.dumps(parsed, allow_nan=False)
    except ValueError:
        return {"True": True, "False": False}.get(value, value)
    return parsed
