"""From `--data` and the suite's flags to items."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from urllib.parse import parse_qs, urlencode

from realitybench.core.errors import InputError, suggest
from realitybench.core.types import Item, ItemSet
from realitybench.photo.briefs import briefs_in
from realitybench.photo.options import Options
from realitybench.photo.retakes.jobs import no_scenes
from realitybench.photo.sets.own_benchmark import is_own_benchmark, read_own_benchmark
from realitybench.photo.sets.sample_corrections import corrected
from realitybench.photo.sets.set_folder import ITEMS
from realitybench.photo.sets.set_items import AS_PUBLISHED, NOT_THE_ORIGINAL, TOO_SMALL, read_set
from realitybench.photo.sets.sources import ORIGINAL, Source, find_source
from realitybench.photo.sets.tape import read_readings

SAMPLE = Path(__file__).parents[1] / "sample"
FIELD = SAMPLE.with_name("field")
# A run folder has these names, since it may outlive this installation.
SAMPLE_NAME, FIELD_NAME = "photo:sample", "photo:field"
SHIPPED = {SAMPLE_NAME: SAMPLE, FIELD_NAME: FIELD}


def load_set(data: str | None, flags: Options, retakes: bool = False) -> ItemSet:
    """The flags become part of the set's name, so that a run is graded again without them."""
    stored: dict[str, list[str]] = {}
    if data and "?" in data and not os.path.lexists(data):
        data, _, query = data.rpartition("?")
        stored = parse_qs(query)
    data = data or (ORIGINAL if flags.tape else FIELD_NAME if retakes else SAMPLE_NAME)
    asked = {
        "tape": ["1"] * (flags.tape or "tape" in stored),
        "environment": flags.environment or stored.get("environment", []),
        "column": flags.column or stored.get("column", []),
        "briefs": [os.path.realpath(flags.briefs)] if flags.briefs else stored.get("briefs", []),
        "retakes": ["1"] * (retakes or "retakes" in stored),
    }
    if asked["retakes"] and (asked["tape"] or data == ORIGINAL):  # before anything is downloaded
        raise no_scenes(data)
    source = _source(data)
    items, notes = _read(source, asked)
    if not items:
        raise InputError(f"{source.name} holds no photos")
    if source.path == SAMPLE:
        items, notes = list(map(corrected, items)), [TOO_SMALL, NOT_THE_ORIGINAL]
    if environments := asked["environment"]:
        items = _chosen(items, environments)
        notes.append(f"This covers only {', '.join(sorted(set(environments)))}.")
    query = urlencode(asked, doseq=True, safe="/")
    return ItemSet(f"{source.name}?{query}" if query else source.name, items, tuple(notes))


def _source(data: str) -> Source:
    if data not in SHIPPED:
        if data.startswith("photo:") and not os.path.lexists(data):
            raise InputError(f"there is no set {data!r}; {suggest(data, SHIPPED)}")
        return find_source(data)
    if not (SHIPPED[data] / ITEMS).is_file():
        raise InputError(f"this installation lacks the files of {data}")
    return Source(data, SHIPPED[data])


def _read(source: Source, asked: Mapping[str, list[str]]) -> tuple[list[Item], list[str]]:
    briefs = Path(asked["briefs"][0]) if asked["briefs"] else None
    if asked["tape"]:
        if asked["environment"] or briefs:
            raise InputError("real tape photos have no environments and no briefs")
        return read_readings(source, asked["column"]), [AS_PUBLISHED]
    if asked["column"]:
        raise InputError("--column is for --tape")
    if is_own_benchmark(source.path):
        if asked["retakes"]:
            raise no_scenes(source.name)
        return read_own_benchmark(source.path, briefs)
    return read_set(source, briefs_in(briefs) if briefs else {}, bool(asked["retakes"]))


def _chosen(items: Sequence[Item], environments: Sequence[str]) -> list[Item]:
    known = sorted({item.truth.environment for item in items})
    for name in environments:
        if name not in known:
            raise InputError(f"the set has no environment {name!r}; {suggest(name, known)}")
    return [item for item in items if item.truth.environment in environments]
