"""`realitybench review`."""

import logging
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from realitybench.cli import flags
from realitybench.cli.console import dollars, end_unfinished, progress_bar, say, say_json
from realitybench.cli.option_flags import takes_model
from realitybench.core.errors import InputError, name_some

if TYPE_CHECKING:
    from realitybench.photo.review.findings import Reviewed

log = logging.getLogger(__name__)

MOST_CAUSES = 20


@takes_model("via", "size")
def review(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="Photos, in any subfolders.")],
    model: Annotated[
        str, typer.Option(help="openai/NAME; also anthropic, gemini, openrouter, ollama, hf.")
    ],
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
    dry_run: flags.DryRun = False,
    as_json: flags.Json = False,
    **options: Any,
) -> None:
    """Have a model review your photos. The same command again asks only about new or changed ones.

    Example: realitybench review jobs/ --model openai/gpt-6-luna
    """
    from realitybench.api import model_settings, take
    from realitybench.core.run.calls import Models
    from realitybench.core.settings import CallLimits
    from realitybench.models.names import choose_reader
    from realitybench.photo.review import asking
    from realitybench.photo.review.findings import CSV, TITLES, count, read_findings, write_findings
    from realitybench.photo.review.survey import find_photos, read_photos

    settings, prices = model_settings(options)
    if not (reviewer := choose_reader(model, settings)):
        raise InputError(f"{model} looks at no photo; take one such as openai/NAME")
    models = Models(reviewer, prices, limits=take(CallLimits, options))
    photos = find_photos(folder, briefs, table, environment)
    out = asking.review_folder(folder, reviewer, out)
    replies = asking.replies_for(folder, reviewer, out)
    with nullcontext() if dry_run else asking.open_review(out, replies, models) as calls:
        with progress_bar() as progress:
            read_photos(photos, out, not dry_run, progress)
            slots = asking.unasked(photos, limit, out if calls else replies, reviewer)
            if calls:
                asking.ask(slots, calls, progress)
        findings, to_ask = read_findings(photos, out), len(slots)
        page = calls and write_findings(findings, out, folder, model)
    problems = _name_problems(findings)
    result = {"photos": len(photos), "to_ask": to_ask, "folder": str(out), "problems": problems}
    if not calls:
        lines = [f"{len(photos):,} photos. Would ask about {to_ask:,}, and write to {out}"]
    else:
        counts, cost = count(findings), calls.store.ledger.total
        files = {"csv": str(out / CSV), "page": str(page)}
        result |= {**counts, **files, "cost": cost, "stopped": calls.stopped}
        lines = [f"{len(photos):,} photos; {to_ask:,} had no stored reply."]
        lines += [f"{TITLES[status]}: {n:,}" for status, n in counts.items() if n]
        lines += [f"Cost so far {dollars(cost)}"] if cost else []
        lines += [f"Wrote {out / CSV} and {page}"]
    if as_json:
        say_json(result)
    else:
        say("\n".join(lines))
    if calls and asking.unasked(photos, limit, out, reviewer):
        end_unfinished(calls.stopped)


def _name_problems(findings: Sequence["Reviewed"]) -> list[dict[str, str]]:
    problems, by_cause = [], dict[str, list[str]]()
    for one in findings:
        if detail := one.error or one.detail:
            problems.append({"photo": one.photo.name, "status": one.status, "detail": detail})
            cause = f"{one.status.replace('_', ' ')}: {detail:.120}"
            by_cause.setdefault(cause, []).append(one.photo.name)
    for cause, names in list(by_cause.items())[:MOST_CAUSES]:
        log.warning("%s: %s", name_some(names, 10), cause)
    return problems
