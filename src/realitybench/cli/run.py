"""`realitybench run`."""

from pathlib import Path
from typing import Annotated

import typer

from realitybench.cli import asking, flags
from realitybench.cli.console import plain_errors, progress_bar, say, say_json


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
    dry_run: asking.DryRun = False,
    as_json: flags.Json = False,
    base_url: asking.BaseUrl = None,
    api_key_env: asking.ApiKeyEnv = None,
    via: Annotated[
        str | None, asking.option("Model", "How to get pictures: images, chat, gemini or svg.")
    ] = None,
    size: Annotated[
        str | None, asking.option("Model", "The pictures' size.", metavar="WxH")
    ] = None,
    param: asking.Param = None,
    max_tokens: asking.MaxTokens = None,
    concurrency: asking.Concurrency = None,
    retries: asking.Retries = asking.RETRIES,
    timeout: asking.Timeout = asking.TIMEOUT,
    workers: flags.Workers = None,
    ray: flags.Ray = None,
    max_cost: asking.MaxCost = None,
    price_input: asking.PriceInput = None,
    price_output: asking.PriceOutput = None,
    price_call: asking.PriceCall = None,
    *,
    suite_options: flags.SuiteOptions,
) -> None:
    """Ask a model a suite's items and grade the answers. The same command again resumes.

    Example: realitybench run shapes --model openai/gpt-image-2.6-flare --limit 50
    """
    from realitybench.api import default_concurrency, grading_workers, plan_run
    from realitybench.cli.results import exit_if_unfinished, show_summary
    from realitybench.core.registry import load_suite
    from realitybench.core.run.asking import Pace
    from realitybench.core.run.costs import Prices
    from realitybench.core.selection import Selection
    from realitybench.models.options import ModelOptions
    from realitybench.report import write_run_report

    with plain_errors(resumable=True):
        params = asking.params(param)
        options = ModelOptions(base_url, api_key_env, via, size, params, max_tokens, timeout)
        selection = Selection(flags.filters(only), limit, repeats)
        loaded = load_suite(suite, suite_options)
        planned = plan_run(loaded, model, options, data, selection, out, variant, None, concurrency)
        if dry_run:
            preview = planned.preview()
            if as_json:
                say_json({**vars(preview), "folder": str(preview.folder)})
            else:
                say(f"{preview.items:,} items, {preview.requests:,} answers in all.")
                say(f"Would ask for {preview.to_ask:,}, and store them in {preview.folder}")
                if planned.judges.models:
                    say("Each answer also takes a call to a judge, and one to each fallback used.")
            return
        pace = Pace(concurrency or default_concurrency(model), retries, max_cost)
        prices = Prices(price_input, price_output, price_call)
        with progress_bar() as progress:
            summary = planned.execute(pace, prices, grading_workers(workers, ray), progress)
        page = write_run_report(planned.path, planned.items)
        show_summary(summary, planned.suite.labels, as_json, planned.suite.percentages)
        if page and not as_json:
            say(f"Report: {page}")
        exit_if_unfinished(summary)
