"""A generated set on disk: a folder with one Parquet file, which records its recipe."""

import json
from collections import Counter
from itertools import islice
from pathlib import Path
from typing import Any

from realitybench.core.errors import InputError
from realitybench.core.io.files import whole_file
from realitybench.core.io.json_text import parse_json
from realitybench.core.io.records import check_format
from realitybench.core.progress import Progress
from realitybench.core.workers.pool import Workers
from realitybench.shapes.generator.task_sets import SetSpec

FORMAT = 1
FILE = "tasks.parquet"

_KEY = b"realitybench"  # in the file's metadata
_ROWS_AT_ONCE = 5000


def write_set(recipe: SetSpec, folder: Path, workers: Workers, progress: Progress) -> Counter[int]:
    """Returns the number of tasks at each complexity."""
    import pyarrow
    from pyarrow import parquet

    path, origin = folder / FILE, {"format": FORMAT, **recipe.describe()}
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, and --out takes a folder")
    if path.exists() and read_origin(path) != origin:
        raise InputError(f"{path} holds another set; choose another --out, or delete it")
    folder.mkdir(parents=True, exist_ok=True)

    text, names, number = pyarrow.string(), pyarrow.list_(pyarrow.string()), pyarrow.int64()
    columns = {"id": text, "prompt": text, "visual_spec_json": text, "active_criteria": names}
    columns |= {"active_families": names, "difficulty_bin": number, "tier": text}
    schema = pyarrow.schema(columns | {"complexity": number}, {_KEY: json.dumps(origin)})
    levels: Counter[int] = Counter()
    progress.start("Generating", recipe.size)
    rows = recipe.rows(workers)
    with whole_file(path) as file, parquet.ParquetWriter(file, schema, compression="zstd") as out:
        while batch := list(islice(rows, _ROWS_AT_ONCE)):
            out.write_table(pyarrow.Table.from_pylist(batch, schema))
            for row in batch:
                levels[row["complexity"]] += 1
                progress.advance("Generating")
    return levels


def read_origin(path: Path) -> dict[str, Any] | None:
    """The format and recipe of a generated file, or None for any other file."""
    with path.open("rb") as file:
        if file.read(4) != b"PAR1":
            return None
    import pyarrow
    from pyarrow import parquet

    try:
        stored = (parquet.read_schema(path).metadata or {}).get(_KEY)
    except (pyarrow.ArrowException, OSError):
        return None  # reading its rows will say what is wrong
    if stored is None:
        return None
    try:
        origin: dict[str, Any] = parse_json(stored)
        check_format(path, origin["format"], FORMAT)
        return origin | {key: origin[key] for key in ("generator", "preset", "seed")}
    except InputError:
        raise
    except (ValueError, LookupError, TypeError) as error:
        raise InputError(f"{path} has a damaged record of its origin: {error!r}") from None
