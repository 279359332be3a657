"""The tasks of one level, which depend on no other level."""

import hashlib
import json
from collections.abc import Collection, Iterator
from typing import Any

from realitybench.shapes.generator.composition import Spec, paint, sketch
from realitybench.shapes.generator.layout import NoLayout, lay_out
from realitybench.shapes.generator.presets import VERSION, Preset, difficulty_bin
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
