"""`realitybench review`."""

import logging
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from textwrap import shorten
from typing import TYPE_CHECKING, Annotated, Any

import typer

from realitybench.cli import flags
from realitybench.cli.console import dollars, end_unfinished, progress_bar, say, say_json
from realitybench.cli.option_flags import takes_model
from realitybench.core.errors import InputError, name_some

if TYPE_CHECKING:
    from realitybench.photo.review.findings import PhotoFinding
    from realitybench.photo.review.jobs import JobResult

log = logging.getLogger(__name__)

MOST_CAUSES = MOST_JOBS = 20


@takes_model("via", "size")
def review(
    folder: Annotated[
        Path, typer.Argument(metavar="FOLDER", help="Photos, in a subfolder for each job.")
    ],
    model: Annotated[
        str, typer.Option(help="openai/NAME; also anthropic, gemini, openrouter, ollama, hf.")
    ],
    out: Annotated[
        Path | None, typer.Option(help="The review's folder.", show_default="under reviews/")
    ] = None,
    table: Annotated[
        Path | None,
        typer.Option(
            help="A CSV of photo, with job, environment or both.",
            show_default="FOLDER/environments.csv",
        ),
    ] = None,
    environment: Annotated[
        str | None, typer.Option(help="Of every photo for which no table names one.")
    ] = None,
    briefs: Annotated[
        Path | None, typer.Option(help="Your own: a file or a folder.", show_default="in FOLDER")
    ] = None,
    checklist: Annotated[
        Path | None,
        typer.Option(
            help="The photos that each job must have, and the readings that mean a fault: "
            "a file, or solar or vehicle."
        ),
    ] = None,
    ask_again: Annotated[
        list[str] | None,
        typer.Option(
            help="Ask again where a reply lacks this: verdicts, reasons or readings. "
            "A reading that the model could not make out is not asked for again. "
            "Can be repeated."
        ),
    ] = None,
    limit: flags.Limit = None,
    dry_run: flags.DryRun = False,
    as_json: flags.Json = False,
    **options: Any,
) -> None:
    """Have a model say which jobs need a crew, and why. Run again, it asks only about new photos.

    Example: realitybench review jobs/ --model openai/gpt-6-luna --checklist solar
    """
    from realitybench.api import model_settings, take
    from realitybench.core.pages import INDEX
    from realitybench.core.run.calls import Models
    from realitybench.core.settings import CallLimits
    from realitybench.models.names import choose_reader
    from realitybench.photo.review.edits.columns import CSV
    from realitybench.photo.review.findings import NOT_ASKED_WHY, TITLES
    from realitybench.photo.review.reviewing import Review, ReviewRequest
    from realitybench.photo.review.tables import JOBS

    settings, prices = model_settings(options)
    if not (reviewer := choose_reader(model, settings)):
        raise InputError(f"{model} looks at no photo; take one such as openai/NAME")
    models = Models(reviewer, prices, limits=take(CallLimits, options))
    request = ReviewRequest(
        folder, out, table, environment, briefs, checklist, limit, ask_again or ()
    )
    with progress_bar() as progress:
        planned = Review(request, models, progress)
        done = planned.preview() if dry_run else planned.execute(model)
    findings = sorted(
        (one for job in done.jobs for one in job.findings), key=lambda f: f.photo.name
    )
    out, photos, problems = done.out, len(findings), _name_problems(findings)
    result: dict[str, Any] = {"photos": photos, "to_ask": done.to_ask, "to_sort": done.to_sort}
    result |= {"folder": str(out), "problems": problems}
    if dry_run:
        lines = [f"{photos:,} photos. Would ask about {done.to_ask:,}, and write to {out}"]
        if done.to_sort:
            lines += [
                f"Nothing names the environment of {done.to_sort:,}, so each may take two calls."
            ]
    else:
        found = Counter(one.status for one in findings)
        result |= {status: found[status] for status in TITLES}
        result |= {"csv": str(out / CSV), "jobs_csv": str(out / JOBS), "page": str(out / INDEX)}
        result |= {"cost": done.cost, "stopped": done.stopped, "jobs": list(map(_plain, done.jobs))}
        lines = [f"{photos:,} photos; {done.to_ask:,} had no stored reply."]
        lines += [
            f"{title}: {found[status]:,}" for status, title in TITLES.items() if found[status]
        ]
        lines += ["", *_about(done.jobs), ""]
        lacking = {
            "verdicts": found["no_verdict"],
            "reasons": sum(one.reason == NOT_ASKED_WHY for one in findings),
            "readings": sum(one.lacks_readings for one in findings),
        }
        lines += [
            f"Photos that lack {what}: {n:,}. --ask-again {what} asks for them."
            for what, n in lacking.items()
            if n
        ]
        lines += [f"Cost so far {dollars(done.cost)}"] if done.cost else []
        lines += [f"Wrote {out / INDEX}, with {CSV} and {JOBS} beside it"]
    if as_json:
        say_json(result)
    else:
        say("\n".join(lines))
    if done.held:
        names = name_some(map(str, done.held))
        end_unfinished(f"{names} cannot be replaced while it is open. Save and close it")
    if not done.is_finished:
        end_unfinished(done.stopped)


def _plain(job: "JobResult") -> dict[str, str]:
    return {"job": job.name, "result": job.result_words, "why": job.why, "message": job.message}


def _about(jobs: Sequence["JobResult"]) -> list[str]:
    open_jobs = [job for job in jobs if job.result != "ready"]
    lines = [
        f"{job.name} {job.result_words}: {shorten(job.why, 200, placeholder=' ...')}"
        for job in open_jobs[:MOST_JOBS]
    ]
    lines += [f"And {len(open_jobs) - MOST_JOBS:,} more."] * (len(open_jobs) > MOST_JOBS)
    return [*lines, f"Jobs that are ready: {len(jobs) - len(open_jobs):,} of {len(jobs):,}"]


def _name_problems(findings: Sequence["PhotoFinding"]) -> list[dict[str, str]]:
    problems, by_cause = [], dict[str, list[str]]()
    for one in findings:
        if not one.has_verdict and (detail := one.error or one.detail):
            problems.append({"photo": one.photo.name, "status": one.status, "detail": detail})
            cause = f"{one.status.replace('_', ' ')}: {detail:.120}"
            by_cause.setdefault(cause, []).append(one.photo.name)
    for cause, names in list(by_cause.items())[:MOST_CAUSES]:
        log.warning("%s: %s", name_some(names, 10), cause)
    return problems
