"""Sets of fresh prompts, and the folder that holds one."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path
from random import Random
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, NonNegativeInt

from realitybench.core.errors import InputError
from realitybench.core.io.digests import data_sha256
from realitybench.core.io.files import write_whole
from realitybench.core.levels import read_levels
from realitybench.core.progress import Progress
from realitybench.imagegen.fact_prompts import FILE, as_row
from realitybench.imagegen.facts import Fact
from realitybench.imagegen.generator.questions import RELATION, facts_of
from realitybench.imagegen.generator.scenes import LEVELS, compose
from realitybench.imagegen.generator.wording import describe

Split = Literal["test", "train", "hard"]

_SHARES: Sequence[Split] = ("hard", "test", "test", "test", "train", "train", "train", "train")
_TRIES_FOR_NEW_FACTS = 30  # after these, the same facts may come again in other words
_TRIES = 5_000
STAGE = "Composing"


Level = Annotated[int, Field(ge=LEVELS[0], le=LEVELS[-1])]


class PromptSetSpec(BaseModel):
    model_config = ConfigDict(extra="forbid")

    seed: NonNegativeInt = 0
    count: Annotated[int, Field(ge=1, le=1_000_000)] = 180
    level: Annotated[Sequence[Level], BeforeValidator(read_levels), Field(min_length=1)] = LEVELS
    split: Literal["test", "train"] = "test"


def split_of(facts: Sequence[Fact]) -> Split:
    """By what is drawn alone, so that no rewording or rearranging crosses into another split."""
    return _SHARES[int(_signature(facts), 16) % len(_SHARES)]


def _signature(facts: Sequence[Fact]) -> str:
    return data_sha256(sorted((f.question, f.answer) for f in facts if f.skill != RELATION))


def rows(seed: int, levels: Sequence[int], split: Split) -> Iterator[dict[str, Any]]:
    """Without end. The levels take turns, so a larger set begins with the smaller one."""
    signatures, prompts = set[str](), set[str]()
    for number, level in enumerate(cycle(levels)):
        rng = Random(f"{seed}/{split}/{level}/{number}")
        for attempt in range(_TRIES):
            facts = facts_of(scene := compose(level, rng))
            is_known = _signature(facts) in signatures and attempt < _TRIES_FOR_NEW_FACTS
            is_open = not is_known and split_of(facts) == split
            if is_open and (prompt := describe(scene, rng)) not in prompts:
                break
        else:
            raise InputError(f"level {level} has no more prompts; take fewer, or a higher level")
        signatures.add(_signature(facts))
        prompts.add(prompt)
        yield as_row(f"l{level:02}-{data_sha256(prompt)[:12]}", prompt, facts)


def write_set(spec: PromptSetSpec, out: Path, progress: Progress) -> dict[str, Any]:
    progress.start(STAGE, spec.count)
    lines, levels, skills = [], Counter[int](), Counter[str]()
    for row in islice(rows(spec.seed, spec.level, spec.split), spec.count):
        lines.append(json.dumps(row, ensure_ascii=False) + "\n")
        levels[row["atom_count"]] += 1
        skills.update(row["skills"])
        progress.advance(STAGE)
    path, content = out / FILE, "".join(lines).encode()
    try:
        # Someone may have paid for images of what is there.
        if path.exists() and not content.startswith(path.read_bytes()):
            raise InputError(f"{path} holds other prompts; choose another --out")
        out.mkdir(parents=True, exist_ok=True)
        write_whole(path, content)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}") from None
    about = {"seed": spec.seed, "split": spec.split, "prompts": spec.count, "file": str(path)}
    return {**about, "levels": dict(sorted(levels.items())), "skills": dict(skills.most_common())}
