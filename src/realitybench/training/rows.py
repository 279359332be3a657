"""A suite's training items, as rows for TRL and as verl's Parquet."""

import hashlib
import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from realitybench.api import Only, PathLike, selection_of
from realitybench.core.errors import InputError, name_some
from realitybench.core.io.files import cache_folder, whole_file, write_whole
from realitybench.core.io.images import file_ending
from realitybench.core.registry import load_suite
from realitybench.core.run.episode import instruction, with_instruction
from realitybench.core.suite import Suite
from realitybench.core.training import Training, training_of
from realitybench.core.types import Item, ItemSet
from realitybench.models.attachments import clean_content
from realitybench.models.providers.svg import DEFAULT_SIZE, svg_prompt

log = logging.getLogger(__name__)

Row = dict[str, Any]

SOURCE = "realitybench/"  # and then a suite's name, in `data_source`
_MARK = {b"realitybench": b"verl"}  # in the metadata of a file that may be replaced
_ROWS_AT_ONCE = 500


def training_rows(
    suite: str | Suite,
    data: PathLike | None = None,
    *,
    count: int | None = None,
    seed: int | None = None,
    level: int | None = None,
    only: Only | None = None,
    limit: int | None = None,
    variant: str | None = None,
    svg: bool = True,
    with_oracle: bool = False,
    **options: Any,
) -> list[Row]:
    """Dictionaries for `datasets`, with the prompts that evaluation sends.

    Each has `id`, a chat `prompt`, any `images`, and the `data_source` and `ground_truth` that the
    reward needs. An image suite asks for SVG, as `--via svg` does, unless `svg` is false.
    `with_oracle` adds a right reply as `completion`, which imagegen does not have.

    Without `data`, the items are fresh ones that no test set has, chosen by `count`, `seed` and
    `level`. By default they are 2,000 shapes tasks of the preset `easy`, 300 web apps, 900 imagegen
    prompts, or 22 shipped photos, which only show that a set-up works. For photo, `count` renders
    that many into the cache with Blender, and resumes if it is interrupted.

    `data` is anything that `--data` takes. Items that the suite's test set also has are left out
    with a warning. A test set itself is given whole, with a warning.
    """
    loaded = load_suite(suite, options)
    training = training_of(loaded)
    if data is None:
        if (count is not None and count < 1) or (seed or 0) < 0:
            raise InputError("count must be at least 1, and seed at least 0")
        items = ItemSet("", training.fresh_items(count, seed or 0, level))
    elif (count, seed, level) == (None, None, None):
        items = _without_tests(training, loaded.items(os.fspath(data)))
    else:
        raise InputError("count, seed and level make fresh items; with data, use limit and only")
    added, rows = instruction(loaded, variant), []
    for item in training.as_a_set(selection_of(only, limit).items(items)):
        if not item.prompt:
            raise InputError(f"{item.id} of {items.source} has no prompt")
        item = with_instruction(item, added)
        is_drawn = svg and loaded.medium == "image"
        prompt = svg_prompt(item.prompt, DEFAULT_SIZE) if is_drawn else item.prompt
        row: Row = {"id": item.id, "prompt": [{"role": "user", "content": prompt}]}
        if item.images:
            row["images"] = [str(_as_sent(path)) for path in item.images]
        if with_oracle:
            row["completion"] = [{"role": "assistant", "content": training.oracle(item)}]
        rows.append(
            row | {"data_source": SOURCE + loaded.name, "ground_truth": training.pack(item)}
        )
    return rows


def _without_tests(training: Training, items: ItemSet) -> ItemSet:
    """A set that is all test items was asked for by name. In any other they are an accident."""
    tests = training.test_ids(items)
    kept: Sequence[Item] = [item for item in items.items if item.id not in tests]
    if not kept:
        log.warning("%s is a test set: do not score a model on it after training.", items.source)
        return items
    if tests:
        log.warning("Left out, because a test set has them too: %s", name_some(sorted(tests)))
    return ItemSet(items.source, kept)


def _as_sent(path: Path) -> Path:
    """A file with the image as evaluation sends it: upright, opaque and without metadata."""
    content = clean_content(path)
    if content == path.read_bytes():
        return path.resolve()
    copy = (
        cache_folder() / "training" / (hashlib.sha256(content).hexdigest() + file_ending(content))
    )
    copy.parent.mkdir(parents=True, exist_ok=True)
    write_whole(copy, content)
    return copy


def export_verl(rows: Iterable[Mapping[str, Any]], path: PathLike) -> None:
    """Write `training_rows`, of one suite or several, as verl's Parquet. It holds the images.

    Each row's `ground_truth` goes under `reward_model`. An existing file is replaced only if it is
    an earlier export.
    """
    import pyarrow
    from pyarrow import list_, parquet, string, struct

    target = Path(path)
    if target.exists() and not _is_export(target):
        raise InputError(
            f"{target} exists and is not an earlier output; move it, or write elsewhere"
        )
    columns = {
        "data_source": string(),
        "prompt": list_(struct({"role": string(), "content": string()})),
        "images": list_(struct({"bytes": pyarrow.binary()})),
        "reward_model": struct({"style": string(), "ground_truth": string()}),
        "extra_info": struct({"index": pyarrow.int64(), "id": string()}),
    }
    schema = pyarrow.schema(columns, _MARK)
    converted = (_for_verl(index, row) for index, row in enumerate(rows))
    target.parent.mkdir(parents=True, exist_ok=True)
    with whole_file(target) as file, parquet.ParquetWriter(file, schema, compression="zstd") as out:
        while batch := list(islice(converted, _ROWS_AT_ONCE)):
            out.write_table(pyarrow.Table.from_pylist(batch, schema))


def _for_verl(index: int, row: Mapping[str, Any]) -> Row:
    images = [{"bytes": Path(path).read_bytes()} for path in row.get("images") or ()]
    *before, last = row["prompt"]
    return {
        "data_source": row["data_source"],
        # verl puts each image in the place of one such mark.
        "prompt": [*before, {**last, "content": "<image>" * len(images) + last["content"]}],
        "images": images,
        "reward_model": {"style": "rule", "ground_truth": row["ground_truth"]},
        "extra_info": {"index": index, "id": row["id"]},
    }


def _is_export(path: Path) -> bool:
    import pyarrow
    from pyarrow import parquet

    try:
        return bool(parquet.read_schema(path).metadata == _MARK)
    except (pyarrow.ArrowException, OSError):
        return False
