"""A run of one model on one item set. Doing the same again resumes."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, replace
from importlib import metadata
from pathlib import Path
from statistics import fmean
from typing import Any

from realitybench.core.errors import InputError, Unsuited, name_some
from realitybench.core.progress import Progress
from realitybench.core.run.calls import Models
from realitybench.core.run.costs import Tariff
from realitybench.core.run.episode import check_turns, instruction
from realitybench.core.run.grading import prepare_grading
from realitybench.core.run.judge_preview import JudgePreview, preview_judges
from realitybench.core.run.loop import play
from realitybench.core.run.selection import Selection
from realitybench.core.store.copy_answers import copy_answers, earlier_run
from realitybench.core.store.folder import open_run, read_if_same, to_ask_again
from realitybench.core.store.manifest import RUNS, Manifest, default_folder, identify, short_hash
from realitybench.core.store.provenance import checked_label
from realitybench.core.store.responses import Responses
from realitybench.core.suite import Suite, observes
from realitybench.core.summary import PENDING, Summary
from realitybench.core.types import ItemSet, Message, Outcome, Request
from realitybench.core.workers.pool import Workers

log = logging.getLogger(__name__)

_SAMPLE = 500  # prompts, from which a cost is estimated


@dataclass(frozen=True)
class Preview:
    items: int
    requests: int  # items times repeats
    to_ask: int  # those that the folder has no response for
    folder: Path
    # In US dollars, for the model's calls. None if no price is known.
    estimated_cost: float | None
    most_cost: float | None  # with every reply at its limit, and every turn taken
    judges: list[JudgePreview]

    def as_json(self) -> dict[str, Any]:
        judges = [judge._asdict() for judge in self.judges]
        return {**vars(self), "folder": str(self.folder), "judges": judges}


class Run:
    def __init__(
        self,
        suite: Suite,
        models: Models,
        items: ItemSet,
        selection: Selection,
        out: Path | None,
        variant: str | None = None,
        turns: int = 1,
        label: str | None = None,
        settings: Mapping[str, Any] = {},
        root: Path = RUNS,
        title: str | None = None,
    ) -> None:
        """`settings` are only recorded, and must hold no secret. `root` holds default folders."""
        model = models.tested
        assert model
        self.suite, self.models, self.items, self.selection = suite, models, items, selection
        self.slots, self._settings = selection.slots(items), dict(settings)
        check_turns(suite, turns)
        if turns > 1 and not model.takes_turns:
            raise Unsuited(
                f"{model.identity['model']} cannot hold a conversation, so it takes no --turns. "
                "A chat route can, and so can a function with a parameter named conversation."
            )
        # A key that every run had would orphan the runs that were stored without it.
        asked = {"variant": variant, "variant_text": instruction(suite, variant)} if variant else {}
        more: dict[str, Any] = {"turns": turns} if turns > 1 else {}
        more |= {} if label is None else {"label": checked_label(label)}
        self.identity = identify(suite.name, items, {**asked, **model.identity, **more})
        self.path, self._served = out or root / default_folder(self.identity).name, model.served
        self._title = title
        self.reused = False  # whether `execute` found every answer stored
        if not out and self._is_other_version(self.path):  # a hub's name means its latest weights
            self.path = Path(f"{self.path}-{short_hash({'served': model.served})[:6]}")
        if self._is_other_version(self.path):
            raise InputError(
                f"{self.path} holds the answers of other weights, and the model is now "
                f"{model.served}. Choose another --out."
            )
        if silent := sorted(item.id for item in self.slots.items if not item.prompt):
            raise InputError(f"{items.source} has no prompt for {name_some(silent)}")

    def preview(self) -> Preview:
        """What `execute` would do. It needs no key and writes nothing."""
        earlier = self.earlier()
        manifest = read_if_same(self.path, self.identity)
        manifest = Manifest.read(earlier) if earlier else manifest or Manifest(self.identity, "")
        prices = manifest.prices.updated(self.models.prices)
        stored = Responses(
            earlier or self.path, prices, manifest.judge_prices | {**self.models.judge_prices}
        )
        again = set(to_ask_again(stored, manifest.identity, self.identity))
        last_turns = (s._replace(turn=stored.last_turn(s.item.id, s.repeat)) for s in self.slots)
        due = [s for s in last_turns if s.key in again or not stored.is_settled(s)]
        tariff, mean = Tariff(self.identity, prices), stored.ledger.mean_cost
        requests = [Request(slot.item) for slot in due[:_SAMPLE]]  # which come shuffled
        if (turns := self.identity.get("turns", 1)) > 1 and due:
            self.suite.prepare_turns([slot.item for slot in due])

        def total(costs: list[float | None], times: int = 1) -> float | None:
            return (
                None
                if None in costs
                else times * len(due) * fmean(filter(None, costs) if any(costs) else [0])
            )

        def at_turn(turn: int, request: Request) -> Request:
            """Each observation is taken to have as many images as the item."""
            shown = Message("user", "", request.item.images if observes(self.suite) else ())
            return replace(request, history=[shown] * turn)

        usual = [tariff.usual(request) if mean is None else mean for request in requests]
        every = (at_turn(turn, request) for request in requests for turn in range(turns))
        most = [tariff.most(request) if tariff.is_bounded else None for request in every]
        costs = total(usual), total(most, turns)
        judges, new = [], {slot.key for slot in due}
        if self.models.judges:
            suite = self.suite.in_run(self.items, self.models.identities, {})
            slots = ((slot, slot.key in new) for slot in self.slots)
            judges = preview_judges(suite, self.models, stored, slots)
        return Preview(len(self.slots.items), len(self.slots), len(due), self.path, *costs, judges)

    def execute(self, workers: Workers, progress: Progress, warns_of_reuse: bool = True) -> Summary:
        prepare_grading(self.suite, workers, self.identity["model"])
        if self.suite.no_judge and not self.models.judges:
            raise InputError(self.suite.no_judge)
        if earlier := self.earlier():
            copy_answers(earlier, self.items, self.path, self.identity)
        what = self.suite, self.items, self.identity, self.models, self.selection
        with open_run(self.path, *what) as folder:
            manifest, answers = folder.manifest, folder.responses.answers
            manifest.settings, manifest.title = self._settings, self._title
            if not answers:  # now, since the attempt that concludes it may have nothing to ask
                manifest.version = metadata.version("realitybench")
            manifest.write(self.path)
            play(folder, self.slots, workers, progress)
            if folder.responses.answers > answers:
                manifest.version = metadata.version("realitybench")
            summary = folder.conclude(self.slots)
            is_answered = not (summary.counts[Outcome.FAILED] or summary.counts[PENDING])
            self.reused = is_answered and folder.responses.answers == answers
        if self.reused and warns_of_reuse:
            log.warning(
                "Nothing was asked: the answers in %s are reused. "
                "If the model has changed since, give another --label or --out.",
                self.path,
            )
        return summary

    def earlier(self) -> Path | None:
        """The run whose answers this one begins with."""
        earlier = earlier_run(self.path, self.identity, self.items)
        return None if not earlier or self._is_other_version(earlier) else earlier

    def _is_other_version(self, run: Path) -> bool:
        return bool(self._served and Responses(run).served.keys() - {self._served})
