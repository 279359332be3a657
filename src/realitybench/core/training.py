"""What a suite brings to a trainer. `Suite.training` names a subclass, or leaves this one."""

import json
import math
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Generic, TypeVar

from realitybench.core.errors import InputError
from realitybench.core.io.json_text import parse_json
from realitybench.core.io.records import load
from realitybench.core.registry import load_hook
from realitybench.core.suite import Suite
from realitybench.core.types import Grade, Item, ItemSet, Request

Truth = TypeVar("Truth")


@dataclass(frozen=True)
class _Packed(Generic[Truth]):
    id: str
    prompt: str
    truth: Truth
    tags: dict[str, tuple[str, ...]] = field(default_factory=dict)


class Training:
    truth_type: Any = Any  # of `Item.truth`, where that is not JSON data
    request_options: Collection[str] = ()  # those that a server's client may choose: never a path

    def __init__(self, suite: Suite) -> None:
        self.suite = suite

    @property
    def grader(self) -> Suite:
        """The suite whose `Grade.reward` is given."""
        return self.suite

    def fresh_items(self, count: int | None, seed: int, level: int | None) -> Sequence[Item]:
        """Items that are in no test set."""
        raise InputError(
            f"the {self.suite.name} suite makes no training items, and its own set is for "
            "testing; give a set of yours as data"
        )

    def test_ids(self, items: ItemSet) -> set[str]:
        """Those of a user's items that are also in one of the suite's test sets."""
        tests = {_question(item) for item in self.suite.items(None).items}
        return {item.id for item in items.items if _question(item) in tests}

    def as_a_set(self, items: Sequence[Item]) -> Sequence[Item]:
        """For a reward that depends on which items are trained on together."""
        return items

    def oracle(self, item: Item) -> str:
        """A reply that earns the whole reward."""
        answer = self.suite.baselines.get("oracle")
        if not (text := answer and answer(Request(item)).text):
            raise InputError(f"the {self.suite.name} suite has no right reply to {item.id}")
        return text

    def is_right(self, grade: Grade) -> bool:
        """For the accuracy that trainers log beside the reward."""
        return math.isclose(grade.reward or 0, 1)

    def pack(self, item: Item) -> str:
        """All that grading needs, as text: a column of it has one type, and names no file."""
        packed = _Packed(item.id, item.prompt, item.truth, dict(item.tags))
        return json.dumps(asdict(packed), separators=(",", ":"))

    def unpack(self, text: str) -> Item:
        """Raises ValueError for what `pack` did not give. The text may come from the network."""
        packed = load(_Packed[self.truth_type], parse_json(text))  # type: ignore[name-defined]
        return Item(packed.id, packed.prompt, packed.truth, tags=packed.tags)


def training_of(suite: Suite) -> Training:
    kind: type[Training] = load_hook(suite.training) if suite.training else Training
    return kind(suite)


def _question(item: Item) -> tuple[object, ...]:
    return item.prompt, *(hash(path.read_bytes()) for path in item.images)
