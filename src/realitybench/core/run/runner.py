"""Ask, grade and summarise. Doing the same again resumes."""

import logging
from collections import deque
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from realitybench.core.errors import InputError, name_some
from realitybench.core.grading import prepare_grading
from realitybench.core.judges import JudgedSuite
from realitybench.core.progress import Progress
from realitybench.core.run.asking import Asker, Pace
from realitybench.core.run.carrying import carry_over, earlier_run
from realitybench.core.run.costs import Prices
from realitybench.core.run.folder import RunFolder, open_run, read_if_same
from realitybench.core.run.judging import Judges
from realitybench.core.run.manifest import default_folder, identify, short_hash
from realitybench.core.run.responses import Responses
from realitybench.core.selection import Selection
from realitybench.core.suite import Suite
from realitybench.core.summary import Summary
from realitybench.core.types import ItemSet, Model, Outcome, Slot
from realitybench.core.variants import instruction
from realitybench.core.workers import Workers

log = logging.getLogger(__name__)

_UNREADABLE = (Outcome.MISSING, Outcome.FAILED)


@dataclass(frozen=True)
class Preview:
    items: int
    requests: int  # items times repeats
    to_ask: int  # those that the folder has no response for
    folder: Path


class Run:
    def __init__(
        self,
        suite: Suite,
        model: Model,
        items: ItemSet,
        selection: Selection,
        out: Path | None,
        variant: str | None = None,
        judges: Judges | None = None,
    ) -> None:
        self.judges = judges or Judges()
        self.suite, self.model, self.items, self.selection = suite, model, items, selection
        self.slots = selection.slots(items)
        self._instruction = instruction(suite, variant)
        asked = {"variant": variant, "variant_text": self._instruction} if variant else {}
        self.identity: dict[str, Any] = identify(suite.name, items, {**asked, **model.identity})
        self.path = out or default_folder(self.identity)
        if not out and self._other_version():  # a name on a hub stands for its latest weights
            self.path = Path(f"{self.path}-{short_hash({'served': model.served})[:6]}")
        if other := self._other_version():
            raise InputError(
                f"{self.path} holds the answers of {other}, and the model is now {model.served}. "
                "Choose another --out."
            )
        if silent := sorted(item.id for item in self.slots.items if not item.prompt):
            raise InputError(f"{items.source} has no prompt for {name_some(silent)}")

    def preview(self) -> Preview:
        """What `execute` would do. It needs no key and writes nothing."""
        earlier = earlier_run(self.path, self.identity, self.items)
        read_if_same(self.path, self.identity)
        stored = Responses(earlier or self.path, Prices())
        to_ask = sum(not stored.is_settled(slot) for slot in self.slots)
        requests = len(self.slots)
        return Preview(requests // self.selection.repeats, requests, to_ask, self.path)

    def execute(self, pace: Pace, prices: Prices, workers: Workers, progress: Progress) -> Summary:
        prepare_grading(self.suite, workers, self.identity["model"])
        if isinstance(self.suite, JudgedSuite) and not self.judges.models:
            raise InputError(self.suite.no_judge)
        earlier = earlier_run(self.path, self.identity, self.items)
        if earlier and not self._other_version(earlier):
            carry_over(earlier, self.items, self.path)
        what = self.suite, self.items, self.identity, self.selection
        with open_run(self.path, *what, prices, self.judges, pace) as folder:
            store, budget = folder.responses, folder.panel.budget
            to_ask, to_grade = self._left_to_do(folder)
            if to_ask:
                self.judges.prepare()
                self.model.prepare()
            else:
                log.warning(
                    "Nothing was asked: the answers in %s are reused. "
                    "If the model has changed since, give another --out.",
                    self.path,
                )
            progress.start("Asking", len(self.slots), len(self.slots) - len(to_ask))
            total = len(to_grade) + len(to_ask)
            asker = Asker(self.model, store, to_ask, self._instruction, pace, budget, progress)
            try:
                folder.grade(chain(to_grade, asker), total, workers, progress)
            except BaseException:
                asker.caller.stop("interrupted")  # closing the folder waits for those in flight
                raise
            return folder.conclude(self.slots, asker.caller.stopped)

    def _other_version(self, run: Path | None = None) -> str | None:
        held = Responses(run or self.path, Prices()).served if self.model.served else {}
        return next((name for name in held if name != self.model.served), None)

    def _left_to_do(self, folder: RunFolder) -> tuple[deque[Slot], list[Slot]]:
        """The slots to ask, and those whose stored response is still to grade."""
        store, grading = folder.responses, folder.grading
        to_ask, to_grade = [], []
        for slot in self.slots:
            if (result := grading.result(slot)) and result.status in _UNREADABLE:
                store.unsettle(slot)  # its stored image is damaged
            if not store.is_settled(slot):
                to_ask.append(slot)
            elif grading.is_due(slot):
                to_grade.append(slot)
        # What is already paid for comes first, and what failed before comes last.
        to_ask.sort(key=lambda slot: (not store.receipt(slot), store.call(slot.key) is not None))
        return deque(to_ask), to_grade
