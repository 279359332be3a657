"""`realitybench calibrate imagegen`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from realitybench.cli import asking, flags, judge_flags
from realitybench.cli.console import dollars, plain_errors, progress_bar, say, say_json
from realitybench.core.errors import InputError

if TYPE_CHECKING:
    from realitybench.imagegen.calibration.measuring import Findings

DRAWN = 160


def imagegen(
    context: typer.Context,
    judge: judge_flags.Judge = None,
    routing: Annotated[Path | None, typer.Option(help="Measure every judge of this file.")] = None,
    send_key: Annotated[
        list[str] | None,
        typer.Option(metavar="VARIABLE=HOST", help="Let the routing file send this key there."),
    ] = None,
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
    judge_base_url: judge_flags.BaseUrl = None,
    judge_api_key_env: judge_flags.ApiKeyEnv = None,
    judge_param: judge_flags.Param = None,
    judge_max_tokens: judge_flags.MaxTokens = None,
    judge_style: judge_flags.Style = None,
    judge_price_input: judge_flags.PriceInput = None,
    judge_price_output: judge_flags.PriceOutput = None,
    judge_price_call: judge_flags.PriceCall = None,
    concurrency: asking.Concurrency = None,
    retries: asking.Retries = asking.RETRIES,
    timeout: asking.Timeout = asking.TIMEOUT,
    max_cost: asking.MaxCost = None,
) -> None:
    """Measure how often judges pass a wrong image or fail a right one, and propose a routing.

    Example: realitybench calibrate imagegen --judge openai/gpt-6-luna
    """
    from realitybench.api import build_judges
    from realitybench.core.run.asking import Pace
    from realitybench.imagegen.calibration.measuring import Truth, calibrate
    from realitybench.imagegen.error_rates import DEFAULT_FOLDER

    with plain_errors(resumable=True):
        suite = judge_flags.suite_with(context.params)
        if not suite.routing:
            raise InputError("name the judges to measure, with --judge or --routing")
        if (count or seed) if labels else data:
            raise InputError("--count and --seed are for drawn pictures, and --data for --labels")
        judges = build_judges(suite, concurrency, timeout)
        truth = Truth(labels, data, count or DRAWN, seed)
        pace = Pace(retries=retries, max_cost=max_cost)
        with progress_bar() as progress:
            found = calibrate(suite.routing, judges, truth, out or DEFAULT_FOLDER, pace, progress)
        if as_json:
            say_json(found.as_json())
        else:
            _show(found, is_default=out is None)
        if not found.proposed:
            asking.end_unfinished(found.stopped)


def _show(found: "Findings", is_default: bool) -> None:
    from realitybench.imagegen.calibration import proposal
    from realitybench.imagegen.error_rates import shown

    for name, measured in found.judges.items():
        say(f"{name}, on {measured.truth}")
        lines = [["Category", "False passes (95% interval)", "False fails", "Undecided"]]
        for category, tally in {**measured.categories, "All": measured.overall}.items():
            rates = shown(tally.false_pass), shown(tally.false_fail)
            lines.append([category, *rates, f"{tally.undecided:,}"])
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        for line in lines:
            say("   ".join(map(str.ljust, line, widths)).rstrip())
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
