"""Read a set of frames, ours or the original's, as items."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from realitybench.core.errors import InputError, name_some, suggest
from realitybench.core.io.tables import Row, Table
from realitybench.core.types import Item
from realitybench.photo.briefs import VERDICT, AnswerKey, Brief, built_in_briefs, field_briefs
from realitybench.photo.grading.answer_matching import entry_of, is_a
from realitybench.photo.grading.truth import Truth, keys_for
from realitybench.photo.problems import PROBLEMS
from realitybench.photo.retakes.jobs import as_job
from realitybench.photo.sets import set_folder
from realitybench.photo.sets.sources import Source

NOT_THE_ORIGINAL = "These are not RealityBench v1's frames, so its published scores do not compare."
AS_PUBLISHED = (
    "Non-answers count as wrong here. RealityBench v1 left them out, so answered_only is the "
    "figure that compares with its published table."
)
TOO_SMALL = "This sample is too small to rank models: it shows that a set-up works."

_COLUMNS = (
    *("id", "image", "environment", "stratum", "prompt", "acceptable"),
    *("acceptability_scored", "documentation_asked", "ground_truth"),
)


def read_set(
    source: Source, briefs: Mapping[str, Brief], as_jobs: bool = False
) -> tuple[list[Item], list[str]]:
    """The items, and what a result on them must say. `briefs` replace the built-in ones."""
    about = set_folder.read_info(source.folder)
    items: dict[str, Item] = {}
    unruled: dict[str, set[str]] = defaultdict(set)
    for table in source.tables(tape=False):
        optional = dict.fromkeys(("measurements", "recipe", *set_folder.LISTS), ())
        for row in Table(table, dict.fromkeys(_COLUMNS, ()), optional):
            item = _item(row, source.image(row, table), briefs)
            if as_jobs:
                item = as_job(item, _object(row, "recipe"), source.name)
            if items.setdefault(item.id, item) != item:
                raise row.error(f"another frame has the id {item.id!r}")
            truth = item.truth
            keys = keys_for(truth.environment, truth.answers, truth.own_keys)
            unruled[truth.environment] |= truth.answers.keys() - keys
    if names := [f"{key!r} of {name}" for name in unruled for key in sorted(unruled[name])]:
        raise InputError(
            f"{source.name}: there is no rule for scoring {name_some(names, 40)}. "
            "Write a brief for each such environment, and pass their folder as --briefs"
        )
    is_ours = about is not None or any(item.truth.measurements for item in items.values())
    is_sample = about is not None and about.preset == "sample"
    origin = NOT_THE_ORIGINAL if is_ours else AS_PUBLISHED
    return list(items.values()), [TOO_SMALL] * is_sample + [origin]


def _item(row: Row, image: Path, briefs: Mapping[str, Brief]) -> Item:
    environment, stratum = row.text("environment"), row.text("stratum").lower()
    if stratum not in set_folder.STRATA:
        raise row.error(
            f"there is no stratum {stratum!r:.40}; {suggest(stratum, set_folder.STRATA)}"
        )
    if "/" in environment:
        raise row.error("an environment's name cannot hold a slash")
    # A user's set may have a column of this name for another purpose; ours has both.
    is_field = all(name in row for name in set_folder.LISTS)
    own = briefs.get(environment) or (field_briefs().get(environment) if is_field else None)
    own_keys = own.unworded_keys if own else None
    given = {
        n: v for n, v in _object(row, "ground_truth").items() if v is not None and n != VERDICT
    }
    keys = keys_for(environment, given, own_keys)
    measurements = _object(row, "measurements")
    if not all(value is None or is_a("number", value) for value in measurements.values()):
        raise row.error("each of 'measurements' must be a number or null")
    truth = Truth(
        environment,
        stratum != "positive",
        row.flag("acceptable"),
        row.flag("acceptability_scored"),
        row.flag("documentation_asked"),
        {n: _answer(row, n, keys[n], v) if n in keys else v for n, v in given.items()},
        measurements,
        own_keys,
    )
    if is_field:
        problems, arguable = (_problems(row, name) for name in set_folder.LISTS)
        truth = replace(
            truth,
            has_field_prompt=True,
            problems=problems,
            arguable_problems=arguable,
            faults={n: replace(f, means="") for n, f in own.faults.items()} if own else {},
        )
    brief = own or built_in_briefs().get(environment)
    tags = {"environment": (environment,), "domain": (brief.domain if brief else "other",)}
    return Item(row.text("id"), row.text("prompt"), truth, (image,), tags)


def _problems(row: Row, column: str) -> tuple[str, ...]:
    names = row.json(column)
    if not isinstance(names, list):
        raise row.error(f"{column!r} must be a JSON list, not {names!r:.40}")
    for name in map(str, names):
        if name not in PROBLEMS:
            raise row.error(f"there is no problem {name!r:.40}; {suggest(name, PROBLEMS)}")
    return tuple(names)


def _object(row: Row, column: str) -> dict[str, Any]:
    value = row.json(column) if column in row else None
    if not isinstance(value, dict | None):
        raise row.error(f"{column!r} must be a JSON object, not {value!r:.40}")
    return value or {}


def _answer(row: Row, name: str, key: AnswerKey, value: Any) -> Any:
    """A true answer of another type would make every reply wrong."""
    if key.type == "text" and type(value) is int:
        return str(value)
    if key.type == "list" and isinstance(value, list):
        value = [
            dict(zip(key.fields, entry, strict=False)) if isinstance(entry, list) else entry
            for entry in value
        ]
        if all(entry_of(key, entry) is not None for entry in value):
            return value
    elif key.scored == "never" or (key.type != "list" and is_a(key.type, value)):
        return value
    form = "a string" if key.choices else key.form
    raise row.error(
        f"the true {name!r} is {value!r:.60}, where its rule wants {form}; "
        "--briefs gives a key another rule"
    )
