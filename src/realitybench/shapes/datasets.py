"""Task files, generated sets, and VVRBench's published sets."""

import json
import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from realitybench.core.errors import InputError, first_line, name_some, suggest
from realitybench.core.io.digests import sha256_of
from realitybench.core.io.files import whole_file
from realitybench.core.io.json_text import parse_json
from realitybench.core.io.tables import Row, Table
from realitybench.core.progress import Progress
from realitybench.core.types import Item, ItemSet, kept_on_disk
from realitybench.core.workers.local import all_cores
from realitybench.core.workers.pool import choose_workers
from realitybench.shapes.generator import storage
from realitybench.shapes.generator.presets import find_preset
from realitybench.shapes.generator.task_keys import TaskKey, identify
from realitybench.shapes.generator.task_sets import SetSpec
from realitybench.shapes.task.parsing import parse_task
from realitybench.shapes.task.spelling import check_spelling
from realitybench.shapes.task.vocabulary import families_of

REPOSITORY = "stellalisy/VVRBench"
NOT_VVR_BENCH = "These are not VVR-Bench's pinned tasks, so published scores do not compare."
NOT_COMPARABLE = (
    "These tasks are generated (preset {preset}, seed {seed}, generator {generator}), "
    "so results are not comparable with published VVR-Bench scores."
)
GENERATED = "generated:"  # then a preset, and optionally a colon and a seed
FEW_TASKS = 2000  # which one process makes before others would have started
DEFAULT_SET = f"{GENERATED}fast"


class PinnedSet(ItemSet):
    """One of VVRBench's own sets, by its name or as a file with its SHA-256."""


class PublishedSet(NamedTuple):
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


_REVISIONS = "7a79a160060e15a9af52c3737e0ad1a83186804c", "51c69da829f13fe705b8393606e22d84b87b8177"
_CORE = "c246cabb6e20e6de5b32c7b4054eac144144cdd18869dcb29791ced09476c89f"
_HARD = "3b6c6baf5318842e5a113116fe4ff28a0442b70c35b38669d3dbb28d57989c45"
_FAST = "2cf0fac7671d74fd01f5ba5aca435e79755f39f323b206260c031c42a59ab035"
PUBLISHED = {
    "vvr:core": PublishedSet("default", "VVR-Bench", "1.3", "test", _REVISIONS[0], _CORE),
    "vvr:challenge": PublishedSet(
        "challenge", "VVR-Bench", "2.0", "challenge", _REVISIONS[0], _HARD
    ),
    "vvr:fast": PublishedSet("fast", "VVR-Bench-Fast", "1.0", "fast", _REVISIONS[1], _FAST),
}


def task_table(path: Path) -> Table:
    required = {"id": (), "task": ("visual_spec_json", "visual_spec", "spec")}
    optional = ("prompt", "active_criteria", "active_families", "difficulty_bin", "complexity")
    return Table(path, required, dict.fromkeys((*optional, "tier"), ()))


def read_items(data: str) -> ItemSet:
    """`data` is a file, a generated set's folder, or the name of a published or generated set."""
    if data.startswith(GENERATED):
        return _generate(data)
    if data.startswith("vvr:") and data not in PUBLISHED:
        raise InputError(f"there is no task set {data!r}; {suggest(data, PUBLISHED)}")
    published = PUBLISHED.get(data)
    path = published.download() if published else Path(data)
    if path.is_dir() and not (path := path / storage.FILE).exists():
        raise InputError(f"{data} is a folder without a {storage.FILE}; name the task file")
    try:
        sha256 = sha256_of(path)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}") from None
    if published and sha256 != published.sha256:
        raise InputError(f"{path} does not have the pinned SHA-256; delete it and try again")
    origin = storage.read_origin(path)
    pinned = any(sha256 == known.sha256 for known in PUBLISHED.values())

    # A generated set has a formula for complexity. For others, the bin is the better known.
    columns = ("complexity",) if origin else ("difficulty_bin", "complexity")
    items: dict[str, Item] = {}
    repeated = []
    for item in kept_on_disk(_read_item(row, columns, pinned) for row in task_table(path)):
        earlier = items.get(item.id, item)
        if (earlier.prompt, earlier.truth) != (item.prompt, item.truth):
            repeated.append(item.id)
        items[item.id] = item
    if not items:
        raise InputError(f"{path} holds no tasks")
    source = data if published else str(path.resolve())
    if pinned:
        return PinnedSet(source, list(items.values()))
    if repeated:
        raise InputError(
            f"{path} has different tasks under one id: {name_some(repeated)}; rename or delete "
            "the earlier rows, as any stored answer is to the last"
        )
    note = NOT_COMPARABLE.format(**origin) if origin else NOT_VVR_BENCH
    return ItemSet(source, list(items.values()), (note,))


def generate_set(
    out: Path,
    progress: Progress,
    preset: str = "fast",
    seed: int = 0,
    count: int | None = None,
    level: int | None = None,
    max_prompt_tokens: int | None = None,
    exclude: Iterable[str | os.PathLike[str]] = (),
    flow_grpo: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    ray: str | None = None,
) -> dict[str, Any]:
    if flow_grpo:
        check_replaceable(Path(flow_grpo), is_export)
    spec = SetSpec(
        preset,
        seed,
        read_identities([exclude] if isinstance(exclude, str | os.PathLike) else exclude),
        count,
        level,
        max_prompt_tokens,
    )
    pool = choose_workers(workers, ray, 1 if spec.size < FEW_TASKS else all_cores())
    levels = storage.write_set(spec, out, pool, progress)
    if flow_grpo:
        export_prompts(out / storage.FILE, flow_grpo)
    files = {"file": str(out / storage.FILE), "flow_grpo": flow_grpo and str(flow_grpo)}
    counts = {str(level): count for level, count in levels.items()}
    return {**spec.describe(), "tasks": levels.total(), **files, "levels": counts}


def read_identities(sets: Iterable[str | os.PathLike[str]]) -> frozenset[TaskKey]:
    items = (item for data in sets for item in read_items(os.fspath(data)).items)
    return frozenset(identify(parse_task(item.truth)) for item in items)


def export_prompts(data: str | os.PathLike[str], path: str | os.PathLike[str]) -> None:
    """Write a set as Flow-GRPO's JSON lines, each of which is also that prompt's metadata.

    `data` is anything that `--data` takes.
    """
    items, target = read_items(os.fspath(data)), Path(path)
    if str(target.resolve()) == items.source:
        raise InputError(f"{target} is the set itself; name a new file")
    check_replaceable(target, is_export)
    target.parent.mkdir(parents=True, exist_ok=True)
    with whole_file(target) as file:
        for item in items.items:
            if not item.prompt:
                raise InputError(f"{item.id} of {items.source} has no prompt")
            file.write(_exported(item.id, item.prompt, json.loads(item.truth)))


def check_replaceable(path: Path, is_ours: Callable[[Iterable[bytes]], bool]) -> None:
    """`is_ours` gets the file's lines, and may fail on what it cannot parse."""
    if not path.exists():
        return
    if path.is_file():
        with suppress(ValueError, LookupError, TypeError), path.open("rb") as lines:
            if is_ours(lines):
                return
    raise InputError(f"{path} exists and is not an earlier output; move it, or write elsewhere")


def is_export(lines: Iterable[bytes]) -> bool:
    """To the byte, since a user's own task file may have the same keys."""
    return all(line == _exported(**parse_json(line)) for line in lines)


def _exported(id: str, prompt: str, visual_spec: Any) -> bytes:
    line = {"id": id, "prompt": prompt, "visual_spec": visual_spec}
    return f"{json.dumps(line, sort_keys=True)}\n".encode()


def _generate(data: str) -> ItemSet:
    preset, has_seed, seed = data.removeprefix(GENERATED).partition(":")
    if has_seed and not re.fullmatch(r"[0-9]{1,100}", seed):
        raise InputError(f"{data!r} must end in a whole number, as in {GENERATED}fast:7")
    recipe = SetSpec(preset, int(seed or 0))
    note = NOT_COMPARABLE.format(**recipe.describe())
    return ItemSet(f"{GENERATED}{preset}:{recipe.seed}", generated_items(recipe), (note,))


def is_benchmark(items: ItemSet) -> bool:
    """Whether they were generated by a preset that is for scoring."""
    if items.source.startswith(GENERATED):
        return not find_preset(items.source.split(":")[1]).for_training
    origin = storage.read_origin(Path(items.source))
    return origin is not None and not find_preset(origin["preset"]).for_training


def generated_items(recipe: SetSpec) -> list[Item]:
    items = (
        Item(
            row["id"],
            row["prompt"],
            row["visual_spec_json"],
            tags=_tags(tuple(row["active_criteria"]), (str(row["complexity"]),)),
        )
        for row in recipe.rows()
    )
    return list(kept_on_disk(items))


def _read_item(row: Row, level_columns: tuple[str, ...], pinned: bool) -> Item:
    name, spec = row.text("id"), row.json("task")
    try:
        criteria = tuple(parse_task(spec).criteria)
        if not pinned:  # which no user could mend
            check_spelling(spec)
    except InputError as error:
        raise row.error(f"{name}: {error}") from None
    levels = [
        f"{row.number(c):g}"
        for c in level_columns
        if row.text(c, "").lower() not in ("", "nan", "na", "n/a")
    ]
    tags = _tags(criteria, tuple(levels[:1]))
    # As text, a task takes a fifth of the memory.
    task = json.dumps(spec, sort_keys=True, separators=(",", ":"), default=str)
    return Item(name, row.text("prompt", ""), task, tags=tags)


@lru_cache(maxsize=4096)  # so that items with equal tags share them
def _tags(criteria: tuple[str, ...], complexity: tuple[str, ...]) -> dict[str, tuple[str, ...]]:
    return {"complexity": complexity, "family": tuple(families_of(criteria)), "criterion": criteria}
