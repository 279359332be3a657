"""The imagegen suite's training prompts: the generator's split `train`."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from realitybench.core.errors import InputError
from realitybench.core.progress import Progress
from realitybench.core.training import Training
from realitybench.core.types import Item, ItemSet
from realitybench.imagegen.facts import Fact
from realitybench.imagegen.prompts import BUILT_IN, CATEGORIES, HARD

USUAL_COUNT = 900


class ImagegenTraining(Training):
    truth_type = str | tuple[Fact, ...]

    def __init__(self, suite: Any) -> None:
        super().__init__(suite)
        # Such a name is checked against the items at hand, and a batch has only a few.
        usual = {name.casefold() for name in CATEGORIES}
        if (routing := suite.routing) and (
            routing.rows or any(name.casefold() not in usual for name in routing.categories)
        ):
            raise InputError("a reward's routing names no rows, and only the built-in categories")

    def fresh_items(self, count: int | None, seed: int, level: int | None) -> Sequence[Item]:
        options = {"count": count or USUAL_COUNT, "seed": seed, "level": level, "split": "train"}
        with TemporaryDirectory() as folder:
            self.suite.generate(Path(folder), Progress(), **options)
            return self.suite.items(folder).items

    def test_ids(self, items: ItemSet) -> set[str]:
        tests = {item.prompt for name in (BUILT_IN, HARD) for item in self.suite.items(name).items}
        return {item.id for item in items.items if item.prompt in tests}
