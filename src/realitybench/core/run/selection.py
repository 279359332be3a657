"""Which of a set's items a run asks, and how often."""

import hashlib
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from realitybench.core.errors import InputError, suggest
from realitybench.core.types import Item, ItemSet, Slot


@dataclass(frozen=True)
class Slots:
    """Every repeat of every item. A slot is made only when its turn comes."""

    items: Sequence[Item]
    repeats: int

    def __iter__(self) -> Iterator[Slot]:
        return (Slot(item, repeat) for repeat in range(self.repeats) for item in self.items)

    def __len__(self) -> int:
        return len(self.items) * self.repeats


@dataclass(frozen=True)
class Selection:
    only: Mapping[str, Sequence[str]] = field(default_factory=dict)  # every tag, any of its values
    limit: int | None = None
    repeats: int = 1

    def __post_init__(self) -> None:
        if self.repeats < 1 or (self.limit is not None and self.limit < 1):
            raise InputError("limit and repeats must be at least 1")

    def covers(self, other: "Selection") -> bool:
        """Whether it asks all that the other does, whatever the set."""
        is_wider = self.only == other.only and (self.limit or 0) >= (other.limit or math.inf)
        is_whole = not self.limit and self.only in ({}, other.only)
        return (is_wider or is_whole) and self.repeats >= other.repeats

    def items(self, items: ItemSet) -> list[Item]:
        """In the set's order."""
        kept = list(items.items)
        for tag, wanted in self.only.items():
            _check_filter(tag, wanted, items.items)
            kept = [item for item in kept if any(v in wanted for v in _values(item, tag))]
        if not kept:
            raise InputError("no item meets all of the --only filters")
        if self.limit is not None:
            sample = {item.id for item in sorted(kept, key=_lot)[: self.limit]}
            kept = [item for item in kept if item.id in sample]
        return kept

    def slots(self, items: ItemSet) -> Slots:
        """Shuffled, so that what an unfinished run has is a fair sample."""
        return Slots(sorted(self.items(items), key=_lot), self.repeats)


def _lot(item: Item) -> bytes:
    """A fixed random order: a larger limit extends a smaller, and all models get one sample."""
    return hashlib.sha256(f"sample 0 {item.id}".encode(errors="backslashreplace")).digest()


def _values(item: Item, tag: str) -> Sequence[str]:
    return (item.id,) if tag == "id" else item.tags.get(tag, ())


def _check_filter(tag: str, wanted: Iterable[str], items: Sequence[Item]) -> None:
    known = {value for item in items for value in _values(item, tag)}
    if not known:
        tags = sorted({"id", *(name for item in items for name in item.tags)})
        raise InputError(f"no item has the tag {tag!r}; {suggest(tag, tags)}")
    for value in wanted:
        if value not in known:
            raise InputError(f"no item has {tag}={value}; {suggest(value, sorted(known))}")
