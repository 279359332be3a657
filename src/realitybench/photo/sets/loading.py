"""From `--data` and the suite's flags to items."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import parse_qs, urlencode

from realitybench.core.errors import InputError, suggest
from realitybench.core.types import Item, ItemSet
from realitybench.photo.briefs import briefs_in
from realitybench.photo.sets.own_benchmark import is_own_benchmark, read_own_benchmark
from realitybench.photo.sets.set_items import AS_PUBLISHED, NOT_THE_ORIGINAL, TOO_SMALL, read_set
from realitybench.photo.sets.sources import ORIGINAL, Source, find_source
from realitybench.photo.sets.tape import read_readings

SAMPLE = Path(__file__).parents[1] / "sample"
SAMPLE_NAME = "photo:sample"  # in a run folder, which may outlive this installation


@dataclass(frozen=True)
class SetQuery:
    """The flags become part of the set's name, so that a run is graded again without them."""

    data: str
    tape: bool
    environments: Sequence[str]
    columns: Sequence[str]
    briefs: str | None

    @classmethod
    def of(
        cls,
        data: str | None,
        tape: bool = False,
        environments: Sequence[str] | None = None,
        columns: Sequence[str] | None = None,
        briefs: str | None = None,
    ) -> "SetQuery":
        stored: dict[str, list[str]] = {}
        if data and "?" in data and not os.path.lexists(data):
            data, _, query = data.rpartition("?")
            stored = parse_qs(query)
        return cls(
            data or (ORIGINAL if tape else SAMPLE_NAME),
            tape or "tape" in stored,
            environments or stored.get("environment", []),
            columns or stored.get("column", []),
            briefs or stored.get("briefs", [None])[0],
        )

    def items(self) -> ItemSet:
        source = Source(SAMPLE_NAME, SAMPLE) if self.data == SAMPLE_NAME else find_source(self.data)
        items, notes = self._read(source)
        if not items:
            raise InputError(f"{source.name} holds no photos")
        if source.path == SAMPLE:
            notes = [TOO_SMALL, NOT_THE_ORIGINAL]
        if self.environments:
            items = self._chosen(items)
            notes.append(f"This covers only {', '.join(sorted(set(self.environments)))}.")
        flags = {
            "tape": ["1"] * self.tape,
            "environment": self.environments,
            "column": self.columns,
            "briefs": [self.briefs] if self.briefs else [],
        }
        query = urlencode(flags, doseq=True, safe="/")
        return ItemSet(f"{source.name}?{query}" if query else source.name, items, tuple(notes))

    def _read(self, source: Source) -> tuple[list[Item], list[str]]:
        if self.tape:
            if self.environments or self.briefs:
                raise InputError("real tape photos have no environments and no briefs")
            return read_readings(source, self.columns), [AS_PUBLISHED]
        if self.columns:
            raise InputError("--column is for --tape")
        if is_own_benchmark(source.path):
            return read_own_benchmark(source.path, Path(self.briefs) if self.briefs else None)
        return read_set(source, briefs_in(Path(self.briefs)) if self.briefs else {})

    def _chosen(self, items: Sequence[Item]) -> list[Item]:
        known = sorted({item.truth.environment for item in items})
        for name in self.environments:
            if name not in known:
                raise InputError(f"the set has no environment {name!r}; {suggest(name, known)}")
        return [item for item in items if item.truth.environment in self.environments]
