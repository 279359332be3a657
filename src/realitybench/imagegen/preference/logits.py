"""Logits that a reward model gave elsewhere."""

import logging
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from realitybench.core.errors import InputError, name_some
from realitybench.core.io.tables import Table
from realitybench.imagegen.preference.field import Key, RatedRun

log = logging.getLogger(__name__)

UNNAMED = "an unnamed reward model"
LARGEST = 1e9

_OPTIONAL = {"run": ("model",), "repeat": (), "source": ()}


def read_logits(path: Path, field: Sequence[RatedRun]) -> tuple[str, list[dict[Key, float]]]:
    """The reward model's name, and the logits of each run's images. Other rows are passed over."""

    @cache
    def runs_called(name: str) -> list[int]:
        by_path = [n for n, run in enumerate(field) if _is_at(name, run.folder.path)]
        return by_path or [
            n for n, run in enumerate(field) if name in (run.folder.path.resolve().name, run.model)
        ]

    logits: list[dict[Key, float]] = [{} for _ in field]
    sources = set()
    for row in Table(path, {"id": (), "logit": ("mu",)}, _OPTIONAL):
        if "run" not in row and len(field) > 1:
            raise row.error("no 'run', to say whose image this is")
        places = runs_called(row.text("run")) if "run" in row else [0]
        if len(places) > 1:
            raise row.error(f"{row.text('run')!r} fits several of the runs; give its folder's path")
        key = row.text("id"), row.integer("repeat") if "repeat" in row else 0
        if places and key in field[places[0]].images and "logit" in row:
            if abs(logit := row.number("logit")) > LARGEST:
                raise row.error(f"{logit:g} is too large for a logit")
            if logits[places[0]].setdefault(key, logit) != logit:
                raise row.error(f"a second logit for {key[0]}; number repeats from 0 in 'repeat'")
            sources.add(row.text("source", ""))
    for run, found in zip(field, logits, strict=True):
        if not found:
            raise InputError(
                f"{path} has no logit for an image of {run.folder.path}; "
                "'run' takes a run's folder or model, and 'id' a prompt's id"
            )
        if lacking := sorted({name for name, _ in run.images.keys() - found.keys()}):
            log.warning("%s has no logit for %s of %s", path, name_some(lacking), run.folder.path)
    if len(sources := sources - {""}) > 1:
        raise InputError(f"{path} mixes the logits of {name_some(sorted(sources))}")
    return next(iter(sources), UNNAMED), logits


def _is_at(name: str, folder: Path) -> bool:
    try:
        return folder.samefile(name)
    except (OSError, ValueError):
        return False
