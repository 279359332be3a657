"""`realitybench calibrate photo`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from realitybench.cli import flags
from realitybench.cli.console import say, say_json
from realitybench.core.errors import InputError

if TYPE_CHECKING:
    from realitybench.core.types import Estimate
    from realitybench.photo.raters.calibration import RuleFit

PAGE_FOLDER, RULE_FILE = Path("rating"), Path("fitted.rules.toml")


def photo(
    ratings: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[RATINGS]...",
            help="The raters' files, or their folder. Without any, the rating page is written.",
        ),
    ] = None,
    data: Annotated[
        str | None, typer.Option(help="A set from 'generate photo'.", show_default="the sample")
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(
            help="The page's folder, or the rule file.", show_default=f"{PAGE_FOLDER}, {RULE_FILE}"
        ),
    ] = None,
    environment: Annotated[
        list[str] | None, typer.Option(help="Keep only this environment. Can be repeated.")
    ] = None,
    limit: flags.Limit = None,
    as_json: flags.Json = False,
) -> None:
    """Write a page on which people rate photos, or fit the rules to their ratings.

    Example: realitybench calibrate photo ratings-*.csv --data sets/full --out ours.rules.toml
    """
    from realitybench.models.attachments import clean_content
    from realitybench.photo.grading.acceptability import write_fitted
    from realitybench.photo.options import Options
    from realitybench.photo.raters.calibration import calibrate, check_measured
    from realitybench.photo.raters.ratings import read_ratings, write_rating_page
    from realitybench.photo.sets.loading import load_set

    if ratings and limit:
        raise InputError("--limit is for the page; a fit takes every rated frame")
    items = load_set(data, Options(environment))
    check_measured(items)
    if not ratings:
        page, count = write_rating_page(items, limit, out or PAGE_FOLDER, clean_content)
        if as_json:
            say_json({"page": str(page), "photos": count})
        else:
            say(f"Wrote {page} with {count:,} photos. Give each rater the whole folder.")
            say("Then run this command again with the files that they export.")
        return

    found = calibrate(items, read_ratings(ratings, {item.id for item in items.items}))
    path = out if out and out.suffix == ".toml" else (out or Path()) / RULE_FILE
    write_fitted(path, found.rules)
    if as_json:
        say_json({**found.as_json(), "file": str(path)})
    else:
        _show(found)
        say(f"Wrote {path}. Apply it with: realitybench score photo RUN --rules {path}")


def _show(found: "RuleFit") -> None:
    from realitybench.photo.grading.acceptability import default_rules

    for name, one in found.environments.items():
        say(f"{name}, {one.frames:,} frames: {_percent(one.held_out)} on held-out frames")
        for check, (limit, _) in found.rules[name].items():
            if limit != (before := default_rules()[name][check].limit):
                say(f"  {check}: from {before:g} to {limit:.4g}")
    say()
    if found.between_raters is None:
        say("No frame has two raters, so agreement between raters is unknown.")
    else:
        for name, estimate in found.raters.items():
            say(f"{name} with the other raters' majority: {_percent(estimate)}")
        say(f"Between two raters: {found.between_raters:.1%}")
    say(f"Default rules with the majority: {_percent(found.overall.default_rules)}")
    say(f"Fitted rules with the majority, on held-out frames: {_percent(found.overall.held_out)}")
    for note in found.notes:
        say(note)


def _percent(estimate: "Estimate | None") -> str:
    if not estimate:
        return "no majority"
    return f"{estimate.value:.1%} (95% interval {estimate.low:.1%} to {estimate.high:.1%})"
