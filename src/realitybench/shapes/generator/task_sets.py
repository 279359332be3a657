"""A set of tasks from its preset and seed. No level depends on another."""

import hashlib
import json
import logging
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from realitybench.core.errors import InputError
from realitybench.core.workers.pool import WorkerDied, Workers, work_through
from realitybench.shapes.generator.composition import Spec, paint, sketch
from realitybench.shapes.generator.layout import NoLayout, lay_out
from realitybench.shapes.generator.presets import VERSION, Preset, difficulty_bin, find_preset
from realitybench.shapes.generator.prompts import write_prompt
from realitybench.shapes.generator.seeded_random import SeededRandom
from realitybench.shapes.generator.task_keys import TaskKey, identify
from realitybench.shapes.task.model import Task
from realitybench.shapes.task.parsing import parse_task
from realitybench.shapes.task.vocabulary import families_of, tier_of

TaskRow = dict[str, Any]

LAYOUT_ATTEMPTS = 12  # a task that needs more leaves too little room to be fair
MOST_MISSES = 5000  # in a row, after which a level counts as used up


def level_rows(
    preset: Preset, seed: int, level: int, excluded: Collection[TaskKey] = ()
) -> Iterator[TaskRow]:
    """Distinct tasks, until no new one turns up."""
    chance = SeededRandom(VERSION, preset.series, seed, level)
    seen = set(excluded)
    misses = 0
    while misses < MOST_MISSES:
        misses += 1
        draft = sketch(level, preset.balanced, chance)
        if not (spec := draft and paint(draft)):
            continue
        task = parse_task(spec)
        identity = identify(task)
        if identity.for_training != preset.for_training or identity in seen:
            continue
        seen.add(identity)
        try:
            lay_out(task, LAYOUT_ATTEMPTS)
        except NoLayout:
            continue
        misses = 0
        yield _row(spec, task, write_prompt(task, chance), level)


def _row(spec: Spec, task: Task, prompt: str, level: int) -> TaskRow:
    text = json.dumps(spec, sort_keys=True, separators=(",", ":"))
    criteria = task.criteria
    families = families_of(criteria)
    return {
        # By content, so that an image made for one seed is never taken for another's.
        "id": f"c{level:02}-{hashlib.sha256((text + prompt).encode()).hexdigest()[:12]}",
        "prompt": prompt,
        "visual_spec_json": text,
        "active_criteria": criteria,
        "active_families": families,
        "difficulty_bin": difficulty_bin(level),
        "tier": tier_of(families),
        "complexity": level,
    }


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
        """Equal for two sets exactly if they are the same."""
        listed = sorted(f"{task.scene.hex()} {task.background}" for task in self.excluded)
        excluded = hashlib.sha256("\n".join(listed).encode()).hexdigest() if listed else None
        return {"generator": VERSION, "preset": self.name, "seed": self.seed, "excluded": excluded}

    def level(self, level: int) -> Iterator[TaskRow]:
        quotas = self.preset.quotas
        if level not in quotas:
            span = f"{min(quotas)} to {max(quotas)}"
            raise InputError(f"{self.name} has the complexities {span}, and not {level!r}")
        return islice(level_rows(self.preset, self.seed, level, self.excluded), quotas[level])

    def rows(self, workers: Workers = 1) -> Iterator[TaskRow]:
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

    def _by_level(self, workers: Workers) -> Iterator[TaskRow]:
        if workers == 1:
            yield from chain.from_iterable(map(self.level, self.preset.quotas))
            return
        for level, rows in work_through(self._whole_level, self.preset.quotas, workers):
            yield from self.level(level) if isinstance(rows, WorkerDied) else rows

    def _whole_level(self, level: int) -> list[TaskRow]:
        return list(self.level(level))
