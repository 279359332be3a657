"""`realitybench.run`, and the wiring of suites and models that the command line shares."""

import os
import uuid
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from realitybench.core.errors import InputError, suggest
from realitybench.core.judges import JudgedSuite
from realitybench.core.progress import Progress
from realitybench.core.registry import load_suite, option_names
from realitybench.core.run.asking import Pace
from realitybench.core.run.costs import Prices
from realitybench.core.run.judging import Judges
from realitybench.core.run.manifest import short_hash
from realitybench.core.run.runner import Run
from realitybench.core.selection import Selection
from realitybench.core.suite import Suite
from realitybench.core.summary import Summary
from realitybench.core.workers import Workers, all_cores, choose_workers
from realitybench.models.choosing import choose_judge, choose_model
from realitybench.models.functions import from_callable
from realitybench.models.options import ModelOptions
from realitybench.report import write_run_report

PathLike = str | os.PathLike[str]

_OPTIONS = {
    *("base_url", "api_key_env", "via", "size", "params", "max_tokens", "timeout"),
    *("retries", "max_cost", "price_input", "price_output", "price_call", "workers", "ray"),
}


def run(
    suite: str,
    model: str | Callable[..., object],
    *,
    data: PathLike | None = None,
    out: PathLike | None = None,
    name: str | None = None,
    variant: str | None = None,
    only: Mapping[str, str | Sequence[str]] | None = None,
    limit: int | None = None,
    repeats: int = 1,
    concurrency: int | None = None,
    **options: Any,
) -> Summary:
    """Ask a model a suite's items, grade the answers, and keep all of it in a run folder.

    `model` is a name such as "openai/gpt-6-luna", or a callable that takes a prompt (and a list
    of image paths, where an item has images) and returns text or an image. A callable resumes
    an earlier run only if it has a `name` or an `out`. The other arguments are the flags of
    `realitybench run`, the suite's own among them. A run that stops early returns too: see
    `finished` and `stopped`.
    """
    given: dict[str, Any] = dict(options)
    own = {key: given.pop(key) for key in option_names(suite) if key in given}
    if unknown := given.keys() - _OPTIONS:
        hint = suggest(wrong := unknown.pop(), [*option_names(suite), *sorted(_OPTIONS)])
        raise TypeError(f"run() got an unexpected keyword argument {wrong!r}; {hint}")
    pace = Pace(
        default_concurrency(model) if concurrency is None else concurrency,
        given.pop("retries", Pace.retries),
        given.pop("max_cost", None),
    )
    prices = Prices(*(given.pop(f"price_{unit}", None) for unit in ("input", "output", "call")))
    workers = grading_workers(given.pop("workers", None), given.pop("ray", None))
    tags = {
        tag: [str(v) for v in (values if isinstance(values, list | tuple | set) else [values])]
        for tag, values in (only or {}).items()
    }
    planned = plan_run(
        load_suite(suite, own),
        model,
        ModelOptions(**given),
        None if data is None else os.fspath(data),
        Selection(tags, limit, repeats),
        None if out is None else Path(out),
        variant,
        name,
        concurrency,
    )
    summary = planned.execute(pace, prices, workers, Progress())
    write_run_report(planned.path, planned.items)
    return summary


def plan_run(
    suite: Suite,
    model: str | Callable[..., object],
    options: ModelOptions,
    data: str | None,
    selection: Selection,
    out: Path | None,
    variant: str | None,
    name: str | None = None,
    concurrency: int | None = None,
) -> Run:
    judges = build_judges(suite, concurrency, options.timeout)
    if isinstance(model, str):
        if name:
            raise InputError("name is for a callable; this model has its own")
        chosen = choose_model(model, suite, options)
        return Run(suite, chosen, suite.items(data), selection, out, variant, judges)
    options.refuse("a callable", "base_url", "api_key_env", "via", "size", "params", "max_tokens")
    chosen = from_callable(model, suite.medium, name)
    run = Run(suite, chosen, suite.items(data), selection, out, variant, judges)
    if not name and not out:  # the same code may hold other weights by now
        run.path = run.path.with_name(f"{run.path.name}-{uuid.uuid4().hex[:6]}")
    return run


def build_judges(suite: Suite, concurrency: int | None, timeout: float) -> Judges:
    """The suite names its judges as plain data, and cannot build them itself."""
    if not isinstance(suite, JudgedSuite):
        return Judges()
    named = suite.judges
    models = {name: choose_judge(judge, suite, timeout) for name, judge in named.items()}
    prices = {
        short_hash(models[name].identity): judge.prices
        for name, judge in named.items()
        if judge.prices != Prices()
    }
    usual = [default_concurrency(judge.model) for judge in named.values()]
    return Judges(models, prices, concurrency or max(usual, default=1))


def grading_workers(count: int | None, ray: str | None) -> Workers:
    return choose_workers(count, ray, max(1, all_cores() - 1))  # one core is for asking


def default_concurrency(model: object) -> int:
    """What runs in this process may not be safe across threads, and gains little from them."""
    return Pace.concurrency if isinstance(model, str) and not model.startswith("hf/") else 1
