"""`realitybench calibrate imagegen`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from realitybench.cli import flags
from realitybench.cli.console import dollars, end_unfinished, progress_bar, say, say_json, say_table
from realitybench.cli.option_flags import takes, takes_limits
from realitybench.core.errors import InputError
from realitybench.imagegen.options import Options

if TYPE_CHECKING:
    from realitybench.imagegen.calibration.measuring import Findings

DRAWN = 160


@takes_limits
@takes(Options, "The judges", without=["calibration"])
def imagegen(
    labels: Annotated[
        Path | None,
        typer.Option(
            help="A table of image, label, and question or id.", show_default="drawn pictures"
        ),
    ] = None,
    data: Annotated[str | None, typer.Option(help="The suite file that the ids refer to.")] = None,
    count: Annotated[
        int | None,
        typer.Option(min=2, max=10_000, help="Pictures to draw.", show_default=str(DRAWN)),
    ] = None,
    seed: flags.Seed = 0,
    out: Annotated[
        Path | None, typer.Option(help="The folder to keep.", show_default="calibrations/imagegen")
    ] = None,
    as_json: flags.Json = False,
    **options: Any,
) -> None:
    """Measure how often judges pass a wrong image or fail a right one, and propose a routing.

    Example: realitybench calibrate imagegen --judge openai/gpt-6-luna
    """
    from realitybench.api import suite_and_judges
    from realitybench.imagegen.calibration.measuring import Labels, calibrate
    from realitybench.imagegen.error_rates import DEFAULT_FOLDER
    from realitybench.imagegen.suite import Imagegen

    suite, models = suite_and_judges("imagegen", options)
    assert isinstance(suite, Imagegen)
    if not suite.routing:
        raise InputError("name the judges to measure, with --judge or --routing")
    if (count or seed) if labels else data:
        raise InputError("--count and --seed are for drawn pictures, and --data for --labels")
    truth = Labels(labels, data, count or DRAWN, seed)
    with progress_bar() as progress:
        found = calibrate(suite.routing, models, truth, out or DEFAULT_FOLDER, progress)
    if as_json:
        say_json(found.as_json())
    else:
        _show(found, is_default=out is None)
    if not found.proposed:
        end_unfinished(found.stopped)


def _show(found: "Findings", is_default: bool) -> None:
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
