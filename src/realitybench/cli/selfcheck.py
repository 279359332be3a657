"""`realitybench selfcheck`."""

import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from realitybench.cli import flags
from realitybench.cli.console import UNFINISHED, progress_bar, say, say_json
from realitybench.core.errors import InputError
from realitybench.core.io.params import read_filters
from realitybench.core.types import Item


def selfcheck(
    suite: Annotated[
        str | None, typer.Argument(metavar="[SUITE]", help="One suite.", show_default="all")
    ] = None,
    data: flags.Data = None,
    limit: flags.Limit = None,
    only: flags.Only = None,
    search: Annotated[
        float | None,
        typer.Option(
            metavar="SECONDS",
            min=1,
            help="For shapes: look this long for wrong pictures that pass.",
        ),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="The seed of --search.")] = 0,
    out: Annotated[Path, typer.Option(help="The folder for what --search finds.")] = Path("finds"),
    workers: flags.Workers = None,
    as_json: flags.Json = False,
    **options: Any,
) -> None:
    """Prove a grader: oracles pass, and each check's counterfactual fails it and nothing unrelated.

    Example: realitybench selfcheck web --only task=login
    """
    from realitybench.core.registry import load_suite, suite_names
    from realitybench.core.run.selection import Selection
    from realitybench.core.workers.local import all_cores

    if not suite and (data or only):
        raise InputError("--data and --only need a suite, as in 'selfcheck web --only ...'")
    selection = Selection(read_filters(only), limit)
    if search is not None:
        if suite != "shapes":
            raise InputError("only shapes has a search, as in 'selfcheck shapes --search 60'")
        loaded = load_suite(suite, options)
        items = selection.items(loaded.items(data))
        _search(items, loaded.grader["rules"], search, seed, out, workers or all_cores(), as_json)
        return
    totals: Counter[str] = Counter()
    problems: list[dict[str, Any]] = []
    for name in [suite] if suite else suite_names():
        loaded = load_suite(name, options)
        with progress_bar() as progress:
            proofs = list(loaded.selfcheck(data, selection, workers or all_cores(), progress))
        if suite and not proofs:
            raise InputError(f"the {suite} suite has no self-check")
        oracles = sum(proof.check is None for proof in proofs)
        counterfactuals = len(proofs) - oracles
        wrong = [proof for proof in proofs if proof.problem]
        totals.update(oracles=oracles, counterfactuals=counterfactuals)
        problems += [{"suite": name, **proof._asdict()} for proof in wrong]
        if not as_json:
            for task, check, problem in wrong:
                say(f"{task}, {f'counterfactual of {check}' if check else 'oracle'}: {problem}")
            counts = f"{oracles:,} oracles and {counterfactuals:,} counterfactuals"
            say(f"{name}: {counts}, {len(wrong)} wrong.")
    if as_json:
        say_json({"passed": not problems, **totals, "problems": problems})
    if problems:
        sys.exit(UNFINISHED)


def _search(
    items: Sequence[Item],
    rules: Any,
    seconds: float,
    seed: int,
    out: Path,
    workers: int,
    as_json: bool,
) -> None:
    from realitybench.shapes.search.climbing import search

    with progress_bar() as progress:
        result = search(items, rules, seconds, seed, out, workers, progress)
    if as_json:
        say_json(result)
    else:
        for find in result["finds"]:
            say(f"{find['image']}: {find['fault']} passes {find['task']}")
        share = f"{result['found']:,} of {result['tried']:,}"
        say(f"shapes: {share} wrong pictures passed the {rules} rules.")
        say(f"The highest training reward was {result['best_reward']:.3f}.")
    if not result["passed"]:
        sys.exit(UNFINISHED)
