"""Prompts with a question for each fact: GenEval 2's file, and ours, which adds columns to it."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from realitybench.core.errors import InputError
from realitybench.core.io.records import check_format, load
from realitybench.core.io.tables import Row, Table
from realitybench.core.types import Item
from realitybench.imagegen.facts import Fact

FORMAT = 1
FILE = "prompts.jsonl"  # in a set's folder

_PROMPT = {"prompt": ("original_prompt",)}
_OPTIONAL = dict.fromkeys(("id", "atom_count", "skills", "choices", "needs", "format"), ())


def has_facts(path: Path) -> bool:
    return "vqa_list" in next(iter(Table(path, _PROMPT, {"vqa_list": ()})), ())


def as_row(name: str, prompt: str, facts: Sequence[Fact]) -> dict[str, Any]:
    return {
        "id": name,
        "prompt": prompt,
        "atom_count": len(facts),
        "vqa_list": [(fact.question, fact.answer) for fact in facts],
        "skills": [fact.skill for fact in facts],
        "choices": [fact.choices for fact in facts],
        "needs": [fact.needs for fact in facts],
        "format": FORMAT,
    }


def read_fact_items(path: Path) -> list[Item]:
    """Without an `id`, a prompt is its own, since that is how GenEval 2 names its images."""
    items: dict[str, Item] = {}
    for row in Table(path, {**_PROMPT, "vqa_list": ()}, _OPTIONAL):
        check_format(path, row.number("format") if "format" in row else FORMAT, FORMAT)
        prompt, facts = row.text("prompt"), _facts(row)
        level = row.integer("atom_count") if "atom_count" in row else len(facts)
        tags = {"level": (str(level),), "skill": tuple(sorted({fact.skill for fact in facts}))}
        item = Item(row.text("id", prompt), prompt, facts, tags=tags)
        if items.setdefault(item.id, item) != item:
            raise row.error(f"a second prompt is named {item.id!r}; give each row its own 'id'")
    return list(items.values())


def _facts(row: Row) -> tuple[Fact, ...]:
    pairs = load(list[tuple[str, str | int]], row.json("vqa_list"), f"{row.place}: 'vqa_list'")
    if not pairs or not all(q.strip() and re.search(r"[^\W_]", str(a)) for q, a in pairs):
        raise row.error("'vqa_list' must hold pairs of a question and its answer")

    def column(name: str, kind: Any, default: object) -> list[Any]:
        values: list[Any] = [default] * len(pairs)
        if name in row:
            values = load(kind, row.json(name), f"{row.place}: {name!r}")
        if len(values) != len(pairs):
            raise row.error(f"{name!r} has {len(values)} entries, and 'vqa_list' {len(pairs)}")
        return values

    more = zip(
        (skill.strip().lower() or "other" for skill in column("skills", list[str], "other")),
        column("choices", list[tuple[str, ...]], ()),
        column("needs", list[tuple[int, ...]], ()),
        strict=True,
    )
    facts = tuple(Fact(q, str(a), *rest) for (q, a), rest in zip(pairs, more, strict=True))
    for place, fact in enumerate(facts):
        if fact.choices and fact.answer not in fact.choices:
            raise row.error(f"the answer {fact.answer!r} is not among its 'choices'")
        if not all(0 <= needed < place for needed in fact.needs):
            raise InputError(f"{row.place}: 'needs' must name earlier questions, from 0")
    return facts
