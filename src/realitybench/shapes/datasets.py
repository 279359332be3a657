"""Task files, and VVRBench's published sets."""

import hashlib
import json
import logging
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from realitybench.core.errors import InputError, first_line, name_some, suggest
from realitybench.core.tables import Row, Table
from realitybench.core.types import Item, ItemSet
from realitybench.shapes.task.parsing import parse_task
from realitybench.shapes.task.vocabulary import FAMILIES, FAMILY_OF

log = logging.getLogger(__name__)

REPOSITORY = "stellalisy/VVRBench"
NOT_VVR_BENCH = "These are not VVR-Bench's pinned tasks, so published scores do not compare."


class Published(NamedTuple):
    config: str  # the original evaluator's name for the set
    benchmark: str
    version: str
    split: str
    revision: str
    sha256: str

    def download(self) -> Path:
        from huggingface_hub import hf_hub_download

        name = f"data/{self.split}-00000-of-00001.parquet"
        try:
            path = hf_hub_download(REPOSITORY, name, repo_type="dataset", revision=self.revision)
        except Exception as error:  # the hub's own errors, and those of its HTTP client
            raise InputError(
                f"could not download {name} of the Hugging Face data set {REPOSITORY} "
                f"({first_line(error)}); if you have the file, pass it as --data"
            ) from None
        return Path(path)


PUBLISHED = {
    "vvr:core": Published(
        "default",
        "VVR-Bench",
        "1.3",
        "test",
        "7a79a160060e15a9af52c3737e0ad1a83186804c",
        "c246cabb6e20e6de5b32c7b4054eac144144cdd18869dcb29791ced09476c89f",
    ),
    "vvr:challenge": Published(
        "challenge",
        "VVR-Bench",
        "2.0",
        "challenge",
        "7a79a160060e15a9af52c3737e0ad1a83186804c",
        "3b6c6baf5318842e5a113116fe4ff28a0442b70c35b38669d3dbb28d57989c45",
    ),
    "vvr:fast": Published(
        "fast",
        "VVR-Bench-Fast",
        "1.0",
        "fast",
        "51c69da829f13fe705b8393606e22d84b87b8177",
        "2cf0fac7671d74fd01f5ba5aca435e79755f39f323b206260c031c42a59ab035",
    ),
}


def sha256_of(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}") from None


def task_table(path: Path) -> Table:
    required = {"id": (), "task": ("visual_spec_json", "visual_spec", "spec")}
    optional = ("prompt", "active_criteria", "active_families", "difficulty_bin", "complexity")
    return Table(path, required, dict.fromkeys((*optional, "tier"), ()))


def families_of(criteria: Iterable[str]) -> list[str]:
    present = {FAMILY_OF.get(criterion) for criterion in criteria}
    return [family for family in FAMILIES if family in present]


def read_items(data: str) -> ItemSet:
    if data.startswith("vvr:") and data not in PUBLISHED:
        raise InputError(f"there is no task set {data!r}; {suggest(data, PUBLISHED)}")
    published = PUBLISHED.get(data)
    path = published.download() if published else Path(data)
    sha256 = sha256_of(path)
    if published and sha256 != published.sha256:
        raise InputError(f"{path} does not have the pinned SHA-256; delete it and try again")

    items: dict[str, Item] = {}
    repeated = []
    for item in map(_item, task_table(path)):
        if item.id in items:
            repeated.append(item.id)
        items[item.id] = item
    if repeated:
        log.warning("%s repeats ids, and the last of each counts: %s", path, name_some(repeated))
    if not items:
        raise InputError(f"{path} holds no tasks")
    pinned = any(sha256 == known.sha256 for known in PUBLISHED.values())
    source = data if published else str(path.resolve())
    return ItemSet(source, list(items.values()), () if pinned else (NOT_VVR_BENCH,))


def _item(row: Row) -> Item:
    name, spec = row.text("id"), row.json("task")
    try:
        criteria = tuple(parse_task(spec).criteria)
    except InputError as error:
        raise row.error(f"{name}: {error}") from None
    levels = [
        f"{row.number(c):g}"
        for c in ("difficulty_bin", "complexity")
        if row.text(c, "").lower() not in ("", "nan", "na", "n/a")
    ]
    tags = _tags(criteria, tuple(levels[:1]))
    # As text, a task takes a fifth of the memory.
    task = json.dumps(spec, sort_keys=True, separators=(",", ":"), default=str)
    return Item(name, row.text("prompt", ""), task, tags=tags)


@lru_cache(maxsize=4096)  # so that items with equal tags share them
def _tags(criteria: tuple[str, ...], complexity: tuple[str, ...]) -> dict[str, tuple[str, ...]]:
    return {"complexity": complexity, "family": tuple(families_of(criteria)), "criterion": criteria}
