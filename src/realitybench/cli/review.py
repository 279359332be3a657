"""`realitybench review`."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from realitybench.cli import asking, flags
from realitybench.cli.console import dollars, plain_errors, progress_bar, say, say_json
from realitybench.core.errors import InputError, name_some

if TYPE_CHECKING:
    from realitybench.photo.review.findings import Finding

log = logging.getLogger(__name__)

MOST_CAUSES = 20


def review(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="Photos, in any subfolders.")],
    model: Annotated[str, typer.Option(help="openai/NAME or hf/NAME.")],
    out: Annotated[
        Path | None, typer.Option(help="The review's folder.", show_default="under reviews/")
    ] = None,
    table: Annotated[
        Path | None,
        typer.Option(
            help="A CSV of photo and environment.", show_default="FOLDER/environments.csv"
        ),
    ] = None,
    environment: Annotated[
        str | None, typer.Option(help="Of every photo for which no table names one.")
    ] = None,
    briefs: Annotated[
        Path | None, typer.Option(help="Your own: a file or a folder.", show_default="in FOLDER")
    ] = None,
    limit: flags.Limit = None,
    dry_run: asking.DryRun = False,
    as_json: flags.Json = False,
    base_url: asking.BaseUrl = None,
    api_key_env: asking.ApiKeyEnv = None,
    param: asking.Param = None,
    max_tokens: asking.MaxTokens = None,
    concurrency: asking.Concurrency = None,
    retries: asking.Retries = asking.RETRIES,
    timeout: asking.Timeout = asking.TIMEOUT,
    max_cost: asking.MaxCost = None,
    price_input: asking.PriceInput = None,
    price_output: asking.PriceOutput = None,
    price_call: asking.PriceCall = None,
) -> None:
    """Have a model review your photos. The same command again asks only about new or changed ones.

    Example: realitybench review jobs/ --model openai/gpt-6-luna
    """
    from realitybench.api import default_concurrency
    from realitybench.core.run.asking import Pace
    from realitybench.core.run.costs import Prices
    from realitybench.models.choosing import choose_model
    from realitybench.models.options import ModelOptions
    from realitybench.photo.review.asking import Review, drop_summary, plan_review, review_folder
    from realitybench.photo.review.findings import CSV, TITLES, count, read_findings, write_findings
    from realitybench.photo.review.survey import find_photos, read_photos

    with plain_errors(resumable=True):
        if model.startswith("baseline/"):
            raise InputError("a baseline looks at no photo, so it cannot review one")
        options = ModelOptions(
            base_url, api_key_env, None, None, asking.params(param), max_tokens, timeout
        )
        reviewer = choose_model(model, Review(), options)
        pace = Pace(concurrency or default_concurrency(model), retries, max_cost)
        prices = Prices(price_input, price_output, price_call)
        photos = find_photos(folder, briefs, table, environment)
        out = review_folder(folder, reviewer, out)
        with progress_bar() as progress:
            read_photos(photos, out, not dry_run, progress)
            run = plan_review(photos, reviewer, limit, out)
            to_ask = run.preview().to_ask if run else 0
            summary = run.execute(pace, prices, 1, progress) if run and not dry_run else None
        if summary:
            drop_summary(out)
        findings = read_findings(photos, out)
        problems = _name_problems(findings)
        result = {"photos": len(photos), "to_ask": to_ask, "folder": str(out), "problems": problems}
        if dry_run:
            lines = [f"{len(photos):,} photos. Would ask about {to_ask:,}, and write to {out}"]
        else:
            page, counts = write_findings(findings, out, folder, model), count(findings)
            cost, stopped = (summary.cost, summary.stopped) if summary else (None, None)
            files = {"csv": str(out / CSV), "page": str(page)}
            result |= {**counts, **files, "cost": cost, "stopped": stopped}
            lines = [f"{len(photos):,} photos; {to_ask:,} had no stored reply."]
            lines += [f"{TITLES[status]}: {n:,}" for status, n in counts.items() if n]
            lines += [f"Cost so far {dollars(cost)}"] if cost else []
            lines += [f"Wrote {out / CSV} and {page}"]
        if as_json:
            say_json(result)
        else:
            say("\n".join(lines))
        if summary and not summary.finished:
            asking.end_unfinished(summary.stopped)


def _name_problems(findings: Sequence["Finding"]) -> list[dict[str, str]]:
    problems, by_cause = [], dict[str, list[str]]()
    for one in findings:
        if detail := one.error or one.detail:
            problems.append({"photo": one.photo.name, "status": one.status, "detail": detail})
            cause = f"{one.status.replace('_', ' ')}: {detail:.120}"
            by_cause.setdefault(cause, []).append(one.photo.name)
    for cause, names in list(by_cause.items())[:MOST_CAUSES]:
        log.warning("%s: %s", name_some(names, 10), cause)
    return problems
