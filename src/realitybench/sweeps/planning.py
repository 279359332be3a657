"""From a sweep file to its runs. All that can be wrong with the file shows here, at no cost."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from realitybench import api
from realitybench.core.errors import InputError, Unsuited
from realitybench.core.io.params import read_pairs
from realitybench.core.run.calls import Models
from realitybench.core.run.episode import check_turns, instruction, items_for
from realitybench.core.run.runner import Run
from realitybench.core.run.selection import Selection
from realitybench.core.settings import CallLimits, ModelOptions
from realitybench.core.store.manifest import short_hash
from realitybench.core.store.sweep_folder import PairRecord
from realitybench.core.suite import Suite
from realitybench.core.types import ItemSet, Model
from realitybench.models.http.keys import key_variable
from realitybench.models.names import choose_model
from realitybench.models.programs.program import CommandLine
from realitybench.report.results.private_paths import without_folders
from realitybench.sweeps.sweep_file import Entry, SweepFile


class Trust(NamedTuple):
    """What the user, and not the file, has allowed."""

    send_key: list[str]
    commands: bool


class Pair(NamedTuple):
    record: PairRecord
    run: Run


class LeftOut(NamedTuple):
    model: str
    suite: str
    reason: str


@dataclass(frozen=True)
class _Column:
    """One entry of [[suites]], loaded once for all models."""

    entry: Entry
    suite: Suite
    judges: Models
    items: ItemSet
    selection: Selection


def plan(
    file: SweepFile, folder: Path, label: str, limits: Mapping[str, Any], trust: Trust
) -> tuple[list[Pair], list[LeftOut]]:
    """A suite's pairs come together, so that a sweep that stops early has whole rankings."""
    read_pairs(trust.send_key, "--send-key")
    if not trust.commands and (programs := [m["model"] for m in file.models if "command" in m]):
        raise InputError(
            f"{file.path} would run a command on this machine, for {programs[0]}. "
            "If you have read it and trust it, add --allow-commands"
        )
    columns = []
    for number, entry in enumerate(file.suites, 1):
        with _blamed_on(f"{file.path}, [[suites]] number {number}"):
            columns.append(_column(entry, {**file.limits, **limits}, trust))
    pairs, left_out = list[Pair](), []
    names = [without_folders(entry.get("name") or entry["model"]) for entry in file.models]
    for column, title in zip(columns, _told_apart(list(map(_title, columns))), strict=True):
        models = zip(file.models, names, _told_apart(names), strict=True)
        for number, (entry, name, shown) in enumerate(models, 1):
            with _blamed_on(f"{file.path}, [[models]] number {number} on {title}"):
                try:
                    run = _run(
                        file, {**file.limits, **entry, **limits}, column, folder, label, trust
                    )
                except Unsuited as reason:
                    if column.suite.name in entry.get("suites", ()):
                        raise
                    left_out.append(LeftOut(shown, title, str(reason)))
                    continue
                if any(run.path == pair.run.path for pair in pairs):
                    raise InputError("an earlier model or suite of the file makes the same run")
            asked = {key: run.identity.get(key) for key in ("suite", "variant", "turns")}
            key = short_hash({**asked, "model": name, "questions": column.items.questions})
            settings = short_hash({**run.identity, "label": None})
            pairs.append(Pair(PairRecord(shown, title, key, settings, run.path.name), run))
    for model, _, why in left_out:
        is_unused = all(pair.record.model != model for pair in pairs)
        if not pairs or (is_unused and model.startswith("baseline/")):  # which is likely misspelt
            raise InputError(f"{file.path}: {model} takes none of its suites: {why}")
    return pairs, left_out


def _column(entry: Entry, limits: Entry, trust: Trust) -> _Column:
    options = {**limits, **entry}
    name, data, variant = (options.pop(key, None) for key in ("suite", "data", "variant"))
    only, limit = options.pop("only", None), options.pop("limit", None)
    selection, turns = (
        api.selection_of(only, limit, options.pop("repeats", 1)),
        options.pop("turns", 1),
    )
    suite, judges = api.suite_and_judges(name, options, trust.send_key)
    if suite.no_judge and not judges.judges:
        raise InputError(suite.no_judge)
    for judge, settings in suite.judges.items():
        _check_key(judges.judges[judge], settings, trust)
    items = items_for(suite, data, turns)
    chosen = selection.items(items)
    instruction(suite, variant)
    check_turns(suite, turns)
    if turns > 1:
        suite.prepare_turns(chosen)  # before another pair is paid for
    suite.in_run(items, judges.identities, {})  # a routing may not fit the items
    return _Column(entry, suite, judges, items, selection)


def _run(
    file: SweepFile, entry: Entry, column: _Column, folder: Path, label: str, trust: Trust
) -> Run:
    options, suite = dict(entry), column.suite
    model, title, suites = (options.pop(key, None) for key in ("model", "name", "suites"))
    if suites and suite.name not in suites:
        raise Unsuited("it is not among the model's suites")
    if suite.medium == "text":
        via, _ = options.pop("via", None), options.pop("size", None)
        if via not in (None, "svg") and not suites:
            raise Unsuited(f"it draws (via {via}), and the {suite.name} suite wants text")
    own = {n: v for n, v in column.entry.items() if n not in ("only", "limit", "repeats", "data")}
    flags = {**own, **options, "label": label}
    command = options.pop("command", None)
    settings, prices = api.model_settings(options)
    settings = replace(settings, send_key=trust.send_key)
    line = CommandLine(command, file.path.parent) if command else None
    tested = choose_model(model, suite, settings, line)
    _check_key(tested, settings, trust)
    models = replace(
        column.judges, tested=tested, prices=prices, limits=api.take(CallLimits, options)
    )
    recorded = api.recorded_settings(suite, tested, column.items, flags)
    asked = column.entry.get("variant"), column.entry.get("turns", 1), label, recorded
    return Run(
        suite, models, column.items, column.selection, None, *asked, root=folder, title=title
    )


def _check_key(model: Model, settings: ModelOptions, trust: Trust) -> None:
    """Its first call would refuse too, but only after other pairs have been paid for."""
    if url := model.identity.get("base_url"):
        key_variable(url, settings.api_key_env, None, trust.send_key)


def _title(column: _Column) -> str:
    entry = column.entry
    data = [Path(column.items.source).name] * ("data" in entry)
    turns = [f"{entry.get('turns')} turns"] * (entry.get("turns", 1) > 1)
    more = ", ".join([*data, *filter(None, [entry.get("variant")]), *turns])
    return f"{column.suite.name} ({more})" if more else column.suite.name


def _told_apart(names: list[str]) -> list[str]:
    uses = Counter(names)
    return [name if uses[name] == 1 else f"{name} #{n}" for n, name in enumerate(names, 1)]


@contextmanager
def _blamed_on(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
