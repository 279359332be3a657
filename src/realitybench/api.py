"""The commands as functions. A suite is a name or an instance, and `options` are the flags."""

import os
import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, TypeVar

from realitybench.core import comparison
from realitybench.core.errors import InputError, suggest
from realitybench.core.progress import Progress
from realitybench.core.registry import load_suite, option_names
from realitybench.core.regressions import SweepComparison, compare_sweeps
from realitybench.core.run import scoring
from realitybench.core.run.calls import Models, judge_id
from realitybench.core.run.episode import instruction, items_for, with_instruction
from realitybench.core.run.grading import prepare_grading
from realitybench.core.run.runner import Run
from realitybench.core.run.selection import Selection
from realitybench.core.settings import OF_A_SERVICE, OF_A_WRITER, CallLimits, ModelOptions, Prices
from realitybench.core.store.manifest import is_run
from realitybench.core.store.provenance import without_secrets
from realitybench.core.store.sweep_folder import find_sweep
from realitybench.core.suite import Suite
from realitybench.core.summary import Summary, is_non_answer
from realitybench.core.types import Grade, Item, ItemSet, Model, Outcome, Response, Slot
from realitybench.core.workers.local import all_cores
from realitybench.core.workers.pool import Threads, Workers, choose_workers
from realitybench.models.names import choose_judge, choose_model
from realitybench.models.programs.program import CommandLine
from realitybench.models.providers.functions import as_response, from_callable
from realitybench.report.results.private_paths import without_folders
from realitybench.report.site import write_run_report, write_site

T = TypeVar("T")
PathLike = str | os.PathLike[str]
Only = Mapping[str, str | Sequence[str]]


def run(
    suite: str | Suite,
    model: str | Callable[..., object],
    *,
    data: PathLike | None = None,
    out: PathLike | None = None,
    name: str | None = None,
    label: str | None = None,
    variant: str | None = None,
    only: Only | None = None,
    limit: int | None = None,
    repeats: int = 1,
    turns: int = 1,
    workers: int | None = None,
    ray: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Summary:
    """Ask a model a suite's items, grade the answers, and keep all of it in a run folder.

    `model` is a name such as "openai/gpt-6-luna", or a callable, plain or async. The callable gets
    the prompt, and a list of image paths if the item has images. It returns text, SVG for an image
    suite, an image (Pillow's, an array, or a file's bytes or path), None for no answer, or a
    `Response`. An exception marks the item as failed. Calls come one at a time unless you raise
    `concurrency`.

    A callable with a parameter named `conversation` can take several turns. It gets a list of
    messages, each with a `role`, its text in `content`, and any `images`.

    We cannot see which weights a callable holds, so it resumes an earlier run only if it has a
    `name` or an `out`. Give each checkpoint its own. A run that stops early returns too: see
    `finished` and `stopped`.
    """
    selection = selection_of(only, limit, repeats)
    planned = plan_run(suite, model, data, out, selection, variant, turns, name, label, **options)
    summary = planned.execute(grading_workers(workers, ray), progress or Progress())
    return replace(summary, report=write_run_report(planned.path, planned.items))


def items(
    suite: str | Suite,
    data: PathLike | None = None,
    *,
    only: Only | None = None,
    limit: int | None = None,
    variant: str | None = None,
    turns: int = 1,
    **options: Any,
) -> list[Item]:
    """The `Item`s that a run with the same arguments would ask."""
    loaded = load_suite(suite, options)
    chosen = selection_of(only, limit).items(items_for(loaded, _text(data), turns))
    return [with_instruction(item, instruction(loaded, variant)) for item in chosen]


def grade(
    suite: str | Suite, item: Item, answer: object, *, data: PathLike | None = None, **options: Any
) -> Grade:
    """Grade one answer in this process. Any thread may call it, and so may a notebook.

    `answer` is anything that a callable model may return. For web it may also be the Path of a page
    or a built folder. A non-answer's reward is 0. If the grader cannot decide, the reward is None
    and `unscored` says why. Imagegen needs a `judge`, whose replies are not kept.

    Give the item's `data` where the set decides how it is graded, as a `vvr:` set does.
    """
    loaded, models = suite_and_judges(suite, options)
    prepare_grading(loaded, Threads(0))
    if loaded.medium == "text" and isinstance(answer, os.PathLike):
        answer = Response(Outcome.ANSWERED, site=Path(answer))
    of = ItemSet("", [item]) if data is None else loaded.items(_text(data))
    response = as_response(answer, loaded.medium)
    loaded, (result, found) = scoring.grade_answer(loaded, of, Slot(item), response, models)
    if is_non_answer(result.status, result.scores):
        return replace(found, scores={**loaded.forfeit(item), **found.scores})
    return found


def score(
    suite: str | Suite,
    answers: PathLike,
    *,
    data: PathLike | None = None,
    out: PathLike | None = None,
    only: Only | None = None,
    limit: int | None = None,
    workers: int | None = None,
    ray: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Summary:
    """Grade a folder or a table of answers made elsewhere, or a run again. Gives a `Summary`."""
    loaded, models = suite_and_judges(suite, options)
    source, selection = Path(answers), selection_of(only, limit)
    how = _path(out), models, choose_workers(workers, ray, all_cores()), progress or Progress()
    if not is_run(source):
        summary = scoring.score_answers(loaded, source, loaded.items(_text(data)), selection, *how)
    elif selection == Selection():
        summary = scoring.score_run(loaded, source, _text(data), *how)
    else:
        raise InputError("--limit and --only are for answers made elsewhere; a run has its own")
    return replace(summary, report=summary.folder and write_run_report(summary.folder))


def compare(a: PathLike, b: PathLike) -> comparison.Comparison | SweepComparison:
    """Whether two runs, or two sweeps, really differ. Each is given as its folder.

    The result's `no_worse` says whether `a`, the new one, would pass `--fail-if-worse`.
    """
    new, old = (None if is_run(Path(side)) else find_sweep(Path(side)) for side in (a, b))
    if new and old:
        return compare_sweeps(new, old)
    if new or old:
        raise InputError(f"{a if new else b} is a sweep, and {b if new else a} is none")
    return comparison.compare(Path(a), Path(b))


def generate(
    suite: str | Suite, out: PathLike, *, progress: Progress | None = None, **options: Any
) -> dict[str, Any]:
    """Write a fresh item set, which `data=out` reads. Gives what the command's --json prints.

    It does not install Blender: for photos, run `realitybench install-blender` first.
    """
    return load_suite(suite).generate(Path(out), progress or Progress(), **options)


def write_report(
    runs: PathLike | Sequence[PathLike], out: PathLike, *, reference: bool = False
) -> dict[str, Any]:
    """Write a site that ranks the runs. Gives what the command's --json prints."""
    folders = [runs] if isinstance(runs, str | os.PathLike) else runs
    return write_site(list(map(Path, folders)), Path(out), reference)


def plan_run(
    suite: str | Suite,
    model: str | Callable[..., object],
    data: PathLike | None,
    out: PathLike | None,
    selection: Selection,
    variant: str | None = None,
    turns: int = 1,
    name: str | None = None,
    label: str | None = None,
    **options: Any,
) -> Run:
    flags = {"label": label, "variant": variant, "turns": turns if turns > 1 else None, **options}
    command = options.pop("command", None)
    if command is not None and not (isinstance(command, str) and isinstance(model, str)):
        raise InputError("command is one line of text, and goes with a model named cmd/NAME")
    settings, prices = model_settings(options)
    loaded, models = suite_and_judges(suite, options)
    if not isinstance(model, str):
        settings.refuse("a callable", *OF_A_SERVICE, *OF_A_WRITER, "via", "size", "params")
        tested = from_callable(model, loaded.medium, name)
    elif name:
        raise InputError("name is for a callable; this model has its own")
    else:
        line = None if command is None else CommandLine(command, Path())
        tested = choose_model(model, loaded.for_data(_text(data)), settings, line)
    models = replace(models, tested=tested, prices=prices)
    item_set = items_for(loaded, _text(data), turns)
    recorded = recorded_settings(loaded, tested, item_set, flags)
    planned = Run(loaded, models, item_set, selection, _path(out), variant, turns, label, recorded)
    if not (isinstance(model, str) or name or out):  # the same code may hold other weights by now
        planned.path = Path(f"{planned.path}-{uuid.uuid4().hex[:6]}")
    return planned


def recorded_settings(
    suite: Suite, model: Model, items: ItemSet, flags: Mapping[str, Any]
) -> dict[str, Any]:
    """The flags that would make a run again, as they may be passed on."""
    given = {"suite": suite.name, "model": model.identity["model"], "data": items.source}
    of_calls = vars(CallLimits()).keys() - model.identity.keys()
    given |= {name: value for name, value in flags.items() if name not in {*of_calls, *given}}
    return {name: _without_folders(value) for name, value in without_secrets(given).items()}


def model_settings(options: dict[str, Any]) -> tuple[ModelOptions, Prices]:
    """Takes them out of the options, apart from those that are for judges too."""
    settings = take(ModelOptions, dict(options, send_key=None))
    for name in vars(settings).keys() - {"timeout", "send_key"}:
        options.pop(name, None)
    return settings, take(Prices, options, "price_")


def suite_and_judges(
    suite: str | Suite, options: dict[str, Any], send_key: list[str] | None = None
) -> tuple[Suite, Models]:
    """A suite names its judges as plain data, and cannot build them itself.

    With `send_key` the options are a file's, and a key goes only where that allows.
    """
    limits = take(CallLimits, options)
    known = option_names(suite) if isinstance(suite, str) else []
    for name in options.keys() - set(known):
        known += [f.name for kind in (ModelOptions, CallLimits) for f in fields(kind)]
        raise UnknownOption(f"there is no option {name!r} here; {suggest(name, known)}")
    loaded = load_suite(suite, options)
    named = loaded.judges
    if send_key is not None:
        named = {name: replace(judge, send_key=send_key) for name, judge in named.items()}
    judges = {name: choose_judge(judge, loaded, limits.timeout) for name, judge in named.items()}
    prices = {
        judge_id(judges[n].identity): j.prices for n, j in named.items() if j.prices != Prices()
    }
    return loaded, Models(judges=judges, judge_prices=prices, limits=limits)


class UnknownOption(InputError, TypeError):
    """A TypeError too, as for any keyword that a function lacks."""


def take(kind: type[T], options: dict[str, Any], prefix: str = "") -> T:
    """A dataclass from those of the options that are its fields, which are removed."""
    names = [field.name for field in fields(kind) if prefix + field.name in options]  # type: ignore[arg-type]
    given = {name: options.pop(prefix + name) for name in names}
    return kind(**{name: value for name, value in given.items() if value is not None})


def grading_workers(count: int | None, ray: str | None) -> Workers:
    return choose_workers(count, ray, max(1, all_cores() - 1))  # one core is for asking


def selection_of(only: Only | None, limit: int | None, repeats: int = 1) -> Selection:
    tags = {
        tag: [str(v) for v in (values if isinstance(values, list | tuple | set) else [values])]
        for tag, values in (only or {}).items()
    }
    return Selection(tags, limit, repeats)


def _without_folders(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_without_folders, value))
    return without_folders(value) if isinstance(value, str) else value


def _text(path: PathLike | None) -> str | None:
    return None if path is None else os.fspath(path)


def _path(path: PathLike | None) -> Path | None:
    return None if path is None else Path(path)
