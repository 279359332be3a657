"""A set of tasks from its preset and seed. No level depends on another."""

import hashlib
import json
import logging
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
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
from realitybench.shapes.generator.t5_tokens import t5_tokens
from realitybench.shapes.generator.task_keys import TaskKey, identify
from realitybench.shapes.task.model import Task
from realitybench.shapes.task.parsing import parse_task
from realitybench.shapes.task.vocabulary import families_of, tier_of

TaskRow = dict[str, Any]

LAYOUT_ATTEMPTS = 12  # a task that needs more leaves too little room to be fair
MOST_MISSES = 5000  # in a row, after which a level counts as used up
WORDINGS = 8
FEWEST_TOKENS = 32  # which the simplest tasks need


def level_rows(
    preset: Preset,
    seed: int,
    level: int,
    excluded: Collection[TaskKey] = (),
    max_prompt_tokens: int | None = None,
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
        # With a limit, a task gets several wordings before it is passed over.
        prompts = (write_prompt(task, chance) for _ in range(WORDINGS))
        fitting = (p for p in prompts if not max_prompt_tokens or t5_tokens(p) <= max_prompt_tokens)
        if prompt := next(fitting, None):
            misses = 0
            yield _row(spec, task, prompt, level)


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
    count: int | None = None  # in place of the preset's size
    only_level: int | None = None
    max_prompt_tokens: int | None = None

    def __post_init__(self) -> None:
        find_preset(self.name)
        if not str(self.seed).isdecimal():
            raise InputError(f"the seed must be a whole number from 0, not {self.seed!r}")
        if self.count is not None and not (str(self.count).isdecimal() and self.count):
            raise InputError(f"the count must be a whole number from 1, not {self.count!r}")
        if self.max_prompt_tokens is not None and self.max_prompt_tokens < FEWEST_TOKENS:
            raise InputError(f"a prompt needs room for at least {FEWEST_TOKENS} tokens")
        if self.only_level is not None:
            self._check_level(self.only_level)

    @property
    def preset(self) -> Preset:
        return find_preset(self.name)

    @property
    def quotas(self) -> Mapping[int, int]:
        if (level := self.only_level) is not None:
            return {level: self.count or self.preset.quotas[level]}
        return self.preset.scaled(self.count) if self.count else self.preset.quotas

    @property
    def size(self) -> int:
        return sum(self.quotas.values())

    def describe(self) -> dict[str, Any]:
        """Equal for two sets exactly if they are the same."""
        listed = sorted(f"{task.scene.hex()} {task.background}" for task in self.excluded)
        excluded = hashlib.sha256("\n".join(listed).encode()).hexdigest() if listed else None
        about = {"generator": VERSION, "preset": self.name, "seed": self.seed, "excluded": excluded}
        chosen = {
            "count": self.count,
            "level": self.only_level,
            "max_prompt_tokens": self.max_prompt_tokens,
        }
        return about | {name: value for name, value in chosen.items() if value is not None}

    def level(self, level: int) -> Iterator[TaskRow]:
        self._check_level(level)
        return islice(self._all_of(level), self.quotas[level])

    def rows(self, workers: Workers = 1) -> Iterator[TaskRow]:
        """The same rows with any number of workers."""
        made: Counter[int] = Counter()
        for row in self._by_level(workers):
            made[row["complexity"]] += 1
            yield row
        # What a level lacks is made up from the highest level that has not run out.
        for level, quota in reversed(list(self.quotas.items())):
            if (short := self.size - made.total()) and made[level] == quota:
                for row in islice(self._all_of(level), quota, quota + short):
                    made[level] += 1
                    yield row
                if more := made[level] - quota:
                    told = "Some levels ran out of tasks, so %d more are of complexity %d."
                    log.warning(told, more, level)
        if not made:
            raise InputError(f"no such task has a prompt within {self.max_prompt_tokens} tokens")
        if made.total() < self.size:
            log.warning("There are only %d such tasks, and not %d.", made.total(), self.size)

    def _check_level(self, level: int) -> None:
        if level not in (quotas := self.preset.quotas):
            span = f"{min(quotas)} to {max(quotas)}"
            raise InputError(f"{self.name} has the complexities {span}, and not {level!r}")

    def _all_of(self, level: int) -> Iterator[TaskRow]:
        return level_rows(self.preset, self.seed, level, self.excluded, self.max_prompt_tokens)

    def _by_level(self, workers: Workers) -> Iterator[TaskRow]:
        if workers == 1:
            yield from chain.from_iterable(map(self.level, self.quotas))
            return
        for level, rows in work_through(self._whole_level, self.quotas, workers):
            yield from self.level(level) if isinstance(rows, WorkerDied) else rows

    def _whole_level(self, level: int) -> list[TaskRow]:
        return list(self.level(level))
