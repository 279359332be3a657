"""A prompt variant adds one instruction to every prompt. Its runs pair with the plain ones."""

from dataclasses import replace

from realitybench.core.errors import InputError, suggest
from realitybench.core.suite import Suite
from realitybench.core.types import Item


def instruction(suite: Suite, variant: str | None) -> str:
    if variant is not None and variant not in suite.variants:
        hint = suggest(variant, suite.variants) if suite.variants else "it has none"
        raise InputError(f"the {suite.name} suite has no variant {variant!r}; {hint}")
    return suite.variants[variant] if variant else ""


def with_instruction(item: Item, added: str) -> Item:
    return replace(item, prompt=f"{item.prompt}\n\n{added}") if added else item
