"""A whole set of tasks, from all that it depends on."""

import hashlib
import logging
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, Any

from realitybench.core.errors import InputError
from realitybench.shapes.generator.levels import TaskRow, level_rows
from realitybench.shapes.generator.presets import VERSION, Preset, find_preset
from realitybench.shapes.generator.task_keys import TaskKey

if TYPE_CHECKING:
    from realitybench.core.workers.pool import Workers

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SetSpec:
    name: str  # of the preset
    seed: int = 0
    excluded: frozenset[TaskKey] = frozenset()

    def __post_init__(self) -> None:
        find_preset(self.name)
        if not str(self.seed).isdecimal():
            raise InputError(f"the seed must be a whole number from 0, not {self.seed!r}")

    @property
    def preset(self) -> Preset:
        return find_preset(self.name)

    def describe(self) -> dict[str, Any]:
        """Equal for two recipes exactly if they are the same."""
        listed = sorted(f"{task.scene.hex()} {task.background}" for task in self.excluded)
        excluded = hashlib.sha256("\n".join(listed).encode()).hexdigest() if listed else None
        return {"generator": VERSION, "preset": self.name, "seed": self.seed, "excluded": excluded}

    def level(self, level: int) -> Iterator[TaskRow]:
        quotas = self.preset.quotas
        if level not in quotas:
            span = f"{min(quotas)} to {max(quotas)}"
            raise InputError(f"{self.name} has the complexities {span}, and not {level!r}")
        return islice(level_rows(self.preset, self.seed, level, self.excluded), quotas[level])

    def rows(self, workers: "Workers" = 1) -> Iterator[TaskRow]:
        """The same rows with any number of workers."""
        quotas, made = self.preset.quotas, 0
        for row in self._by_level(workers):
            made += 1
            yield row
        if short := self.preset.size - made:
            top = max(quotas)
            log.warning(
                "The lowest levels ran out of tasks, so %d more are of complexity %d.", short, top
            )
            rows = level_rows(self.preset, self.seed, top, self.excluded)
            yield from islice(rows, quotas[top], quotas[top] + short)

    def _by_level(self, workers: "Workers") -> Iterator[TaskRow]:
        if workers == 1:
            for level in self.preset.quotas:
                yield from self.level(level)
            return
        from realitybench.core.workers.pool import WorkerDied, work_through

        for level, rows in work_through(self._whole_level, self.preset.quotas, workers):
            yield from self.level(level) if isinstance(rows, WorkerDied) else rows

    def _whole_level(self, level: int) -> list[TaskRow]:
        return list(self.level(level))
