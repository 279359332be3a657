"""`realitybench calibrate imagegen`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from realitybench.cli import flags
from realitybench.cli.console import (
    UNFINISHED,
    dollars,
    end_unfinished,
    progress_bar,
    say,
    say_json,
    say_table,
)
from realitybench.cli.option_flags import takes, takes_limits
from realitybench.core.errors import InputError
from realitybench.imagegen.options import Options

if TYPE_CHECKING:
    from realitybench.imagegen.calibration.measuring import CalibrationResult

DRAWN, LABELLED, PAGE_FOLDER = 160, 100, Path("labelling")


@takes_limits
@takes(Options, "The judges", without=["calibration"])
def imagegen(
    runs: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[RUN]...", help="Runs to correct, by labelling their own images."),
    ] = None,
    labels: Annotated[
        Path | None,
        typer.Option(
            help="The page's export; without runs, a table of image, label, and question or id.",
            show_default="drawn pictures",
        ),
    ] = None,
    data: Annotated[
        str | None, typer.Option(help="The set of prompts that the runs or ids refer to.")
    ] = None,
    count: Annotated[
        int | None,
        typer.Option(
            min=2,
            max=10_000,
            help="Images to label in each run, or pictures to draw.",
            show_default=f"{LABELLED}, {DRAWN}",
        ),
    ] = None,
    seed: flags.Seed = 0,
    out: Annotated[
        Path | None,
        typer.Option(
            help="The page's folder, or the calibration's.",
            show_default=f"{PAGE_FOLDER}, calibrations/imagegen",
        ),
    ] = None,
    as_json: flags.Json = False,
    **options: Any,
) -> None:
    """Correct runs for their judge's errors, by labels. Without runs, measure judges instead.

    Example: realitybench calibrate imagegen runs/first runs/second
    """
    from realitybench.api import suite_and_judges
    from realitybench.imagegen.calibration.measuring import CalibrationSource, calibrate
    from realitybench.imagegen.error_rates import DEFAULT_FOLDER
    from realitybench.imagegen.suite import Imagegen

    suite, models = suite_and_judges("imagegen", options)
    assert isinstance(suite, Imagegen)
    if runs and (suite.routing or seed):
        raise InputError("a run keeps its own judges and sample; leave out their flags and --seed")
    if runs:
        if labels:
            _correct(runs, data, labels, as_json)
        else:
            _write_page(runs, data, count or LABELLED, out or PAGE_FOLDER, as_json)
        return
    if not suite.routing:
        raise InputError("name runs to label, or judges to measure with --judge or --routing")
    if (count or seed) if labels else data:
        raise InputError("--count and --seed are for drawn pictures, and --data for --labels")
    truth = CalibrationSource(labels, data, count or DRAWN, seed)
    with progress_bar() as progress:
        found = calibrate(suite.routing, models, truth, out or DEFAULT_FOLDER, progress)
    if as_json:
        say_json(found.as_json())
    else:
        _show(found, is_default=out is None)
    if not found.proposed:
        end_unfinished(found.stopped)


def _write_page(runs: list[Path], data: str | None, count: int, out: Path, as_json: bool) -> None:
    from realitybench.imagegen.calibration.labelling import write_labelling_page
    from realitybench.models.attachments import clean_content

    page, images = write_labelling_page(runs, data, count, out, clean_content)
    if as_json:
        say_json({"page": page and str(page), "images": images})
    elif page:
        say(f"Wrote {page} with {images:,} images. It shows no verdict, and names no model.")
        say("Label them, export the labels, and add --labels FILE to this command.")
    else:
        say("These images all have labels. A higher --count takes more, if the runs have more.")


def _correct(runs: list[Path], data: str | None, labels: Path, as_json: bool) -> None:
    from realitybench.cli.imagegen.figures import show_figures
    from realitybench.imagegen.calibration.labelling import add_labels
    from realitybench.imagegen.names import CORRECTED
    from realitybench.report.site import write_run_report

    with progress_bar() as progress:
        summaries = add_labels(runs, data, labels, progress)
    for run in runs:
        write_run_report(run)
    if as_json:
        say_json({"runs": [summary.as_json() for summary in summaries]})
    for summary in () if as_json else summaries:
        show_figures(summary)
        for note in summary.notes:
            say(f"  {note}")
    if any(CORRECTED not in summary.metrics for summary in summaries):
        sys.exit(UNFINISHED)


def _show(found: "CalibrationResult", is_default: bool) -> None:
    from realitybench.imagegen.calibration import proposal
    from realitybench.imagegen.error_rates import shown

    for name, measured in found.judges.items():
        say(f"{name}, on {measured.truth}")
        lines = [["Category", "False passes (95% interval)", "False fails", "Undecided"]]
        for category, tally in {**measured.categories, "All": measured.overall}.items():
            rates = shown(tally.false_pass), shown(tally.false_fail)
            lines.append([category, *rates, f"{tally.undecided:,}"])
        say_table(lines)
        whole = measured.overall
        if whole.unanswered:
            say(f"{whole.unanswered:,} replies are outstanding.")
        elif whole.undecided > whole.decided:
            say("It seldom ends with a verdict. Allow it more tokens, or take the style one-word.")
        elif whole.may_be_guessing:
            say("These images do not show it to be better than chance.")
        say()
    if routing := found.proposed:
        say(f"The proposed routing, in {found.folder / proposal.FILE}:")
        for category, route in {**routing.categories, "Any other": routing.default or []}.items():
            say(f"  {category}: {', then '.join(route)}")
        how = "from this directory" if is_default else f"with --calibration {found.folder}"
        say(f"Runs {how}, or with that routing, show these error rates.")
    if found.cost:
        say(f"Cost {dollars(found.cost)}")
