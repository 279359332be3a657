"""A set of frames as a folder: `items.jsonl`, `set.json`, the images, and perhaps Parquet."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from realitybench.core.errors import InputError, describe
from realitybench.core.io.files import set_aside, whole_file, write_json, write_whole
from realitybench.core.io.json_text import parse_json
from realitybench.core.io.records import check_format, load

FORMAT = 1
ITEMS = "items.jsonl"
ABOUT = "set.json"
PARQUET = "data/test-00000-of-00001.parquet"  # where `datasets` looks for the split `test`
STRATA = ("random", "positive", "balanced")
LISTS = ("problems", "arguable_problems")
ROWS_PER_GROUP = 32  # of Parquet, and so the most images that are in memory at once


@dataclass(frozen=True)
class Frame:
    id: str  # such as tape_gap/img_3fa91c07d2
    image: str  # within the set's folder, such as images/tape_gap/img_3fa91c07d2.jpg
    environment: str
    stratum: str
    prompt: str
    acceptable: bool
    acceptability_scored: bool
    documentation_asked: bool  # whether the answers count, should the frame be acceptable
    ground_truth: Mapping[str, Any]  # by answer key
    measurements: Mapping[str, float | None] = field(default_factory=dict)  # by check
    # Only a frame with a field prompt has these. Naming an arguable problem costs nothing.
    problems: Sequence[str] | None = None
    arguable_problems: Sequence[str] = ()
    recipe: str | None = None  # JSON text, from which retakes build the scene again


@dataclass(frozen=True)
class SetInfo:
    format: float
    preset: str | None = None
    seed: int | None = None
    generator: int | None = None
    level: str | None = None


def read_info(folder: Path) -> SetInfo | None:
    if not (path := folder / ABOUT).is_file():
        return None
    try:
        info = load(SetInfo, parse_json(path.read_bytes()))
    except ValueError as error:
        raise InputError(f"{path} is damaged: {describe(error)}") from None
    check_format(folder, info.format, FORMAT)
    return info


def write_set(
    folder: Path, frames: Iterable[Frame], about: Mapping[str, Any], parquet: bool = False
) -> None:
    """The images are in place already. `about` has the preset, seed and generator's version."""
    rows = [_row(frame) for frame in frames]
    folder.mkdir(parents=True, exist_ok=True)
    if parquet:
        _write_parquet(folder, rows)
    else:
        (folder / PARQUET).unlink(missing_ok=True)  # it would hold an earlier set
    write_json(folder / ABOUT, {"format": FORMAT, **about})
    path, lines = folder / ITEMS, [json.dumps(row, allow_nan=False).encode() for row in rows]
    if path.exists() and not set(path.read_bytes().splitlines()) <= set(lines):
        set_aside(path)
    write_whole(path, b"".join(line + b"\n" for line in lines))


def _row(frame: Frame) -> dict[str, Any]:
    return {
        **{n: v for n, v in vars(frame).items() if n not in LISTS and v is not None},
        "image": Path(frame.image).as_posix(),
        "ground_truth": json.dumps(dict(frame.ground_truth), default=lambda number: number.item()),
        "measurements": {check: _finite(value) for check, value in frame.measurements.items()},
        **{n: list(getattr(frame, n)) for n in LISTS if frame.problems is not None},
    }


def _finite(value: float | None) -> float | None:
    """JSON has neither NaN nor infinity."""
    return None if value is None or math.isnan(value) else max(-1e9, min(1e9, float(value)))


def _write_parquet(folder: Path, rows: Sequence[Mapping[str, Any]]) -> None:
    import pyarrow
    from pyarrow import parquet

    flags = ("acceptable", "acceptability_scored", "documentation_asked")
    types = {name: "bool" if name in flags else "string" for name in Frame.__dataclass_fields__}
    unused = [name for name in (*LISTS, "recipe") if not any(name in row for row in rows)]
    types = {name: kind for name, kind in types.items() if name not in unused}
    columns = {name: pyarrow.type_for_alias(kind) for name, kind in types.items()}
    columns["image"] = pyarrow.struct({"bytes": pyarrow.binary(), "path": pyarrow.string()})
    features = {name: {"dtype": kind, "_type": "Value"} for name, kind in types.items()}
    features["image"] = {"_type": "Image"}
    schema = pyarrow.schema(columns, {"huggingface": json.dumps({"info": {"features": features}})})

    def embedded(row: Mapping[str, Any]) -> dict[str, Any]:
        path = folder / row["image"]
        image = {"bytes": path.read_bytes(), "path": path.name}
        as_text = {name: json.dumps(row[name]) for name in ("measurements", *LISTS) if name in row}
        return {**row, "image": image, **as_text}

    (folder / PARQUET).parent.mkdir(exist_ok=True)
    with whole_file(folder / PARQUET) as file, parquet.ParquetWriter(file, schema) as writer:
        for start in range(0, len(rows), ROWS_PER_GROUP):
            group = [embedded(row) for row in rows[start : start + ROWS_PER_GROUP]]
            writer.write_table(pyarrow.Table.from_pylist(group, schema))
