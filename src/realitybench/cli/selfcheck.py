"""`realitybench selfcheck`."""

import sys
from typing import Annotated

import typer

from realitybench.cli import flags
from realitybench.cli.console import UNFINISHED, plain_errors, progress_bar, say, say_json
from realitybench.core.errors import InputError


def selfcheck(
    suite: Annotated[str, typer.Argument(metavar="SUITE", help="So far only web has one.")] = "web",
    only: flags.Only = None,
    workers: flags.Workers = None,
    as_json: flags.Json = False,
) -> None:
    """Prove a grader: oracles pass, and each check's counterfactual fails it and nothing unrelated.

    Example: realitybench selfcheck web --only task=login
    """
    from realitybench.core.registry import load_suite
    from realitybench.core.selection import Selection
    from realitybench.core.workers import all_cores
    from realitybench.web.selfcheck import plan_proofs, prove_all

    with plain_errors():
        loaded = load_suite(suite)
        if suite != "web":
            raise InputError(f"the {suite} suite has no self-check")
        loaded.prepare()
        planned = plan_proofs(
            item.id for item in Selection(flags.filters(only)).items(loaded.items(None))
        )
        problems = []
        with progress_bar() as progress:
            progress.start("Proving", len(planned))
            for proof in prove_all(planned, min(workers or all_cores(), len(planned))):
                problems += [proof] if proof.problem else []
                progress.advance("Proving")
        oracles = sum(proof.check is None for proof in planned)
        twins = len(planned) - oracles
        if as_json:
            counts = {"oracles": oracles, "counterfactuals": twins}
            say_json(
                {"passed": not problems, **counts, "problems": [p._asdict() for p in problems]}
            )
        else:
            for task, check, problem in problems:
                say(f"{task}, {f'twin of {check}' if check else 'oracle'}: {problem}")
            say(f"{oracles} oracles and {twins} counterfactuals: {len(problems)} wrong.")
        if problems:
            sys.exit(UNFINISHED)
