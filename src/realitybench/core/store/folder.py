"""A run folder, opened by the one process that may write it."""

import logging
import os
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from realitybench.core.errors import InputError
from realitybench.core.io.files import lock_folder, write_json
from realitybench.core.io.json_text import STORED_LEVELS, parse_json
from realitybench.core.run.calls import Calls, Models
from realitybench.core.run.grading import Answer, Graded, Result, grading_pool
from realitybench.core.run.selection import Selection, Slots
from realitybench.core.store.gradings import Grading, read_summary
from realitybench.core.store.manifest import FILE as MANIFEST
from realitybench.core.store.manifest import LIMITS, Manifest, differences, is_run, raised_to
from realitybench.core.store.provenance import timestamp
from realitybench.core.store.responses import FILE as RESPONSES
from realitybench.core.store.responses import Responses, ResponseStore
from realitybench.core.store.secrets import exposed, scrub_details
from realitybench.core.suite import Suite
from realitybench.core.summary import Spending, Summary, summarize, with_turns
from realitybench.core.types import Item, ItemSet, Key, Model, Slot
from realitybench.core.workers.cluster import Cluster
from realitybench.core.workers.pool import Pool, Threads, Workers

log = logging.getLogger(__name__)

JUDGING = "judging.json"


@dataclass(frozen=True)
class RunFolder:
    path: Path
    suite: Suite
    items: ItemSet
    manifest: Manifest
    grading: Grading
    calls: Calls

    @property
    def responses(self) -> ResponseStore:
        return self.calls.store

    def graders(self, workers: Workers) -> Pool[Answer, Graded]:
        """A suite's judges are asked from threads here, since their time goes on waiting."""
        if not (identities := self.suite.identities):
            return grading_pool(self.suite, workers)
        if isinstance(workers, Cluster):
            log.warning("The judges are asked from here, so Ray has nothing to do.")

        def judges(slot: Slot) -> dict[str, Model]:
            return {name: self.calls.judge(one, slot) for name, one in identities.items()}

        threads = Threads(self.calls.models.concurrency(of_judges=True))
        return grading_pool(self.suite, threads, judges)

    def last_turn(self, slot: Slot) -> Slot:
        return slot._replace(turn=self.responses.last_turn(slot.item.id, slot.repeat))

    def as_seen(self, slot: Slot) -> Slot:
        """With the truth of what the model had last been shown at that turn."""
        facts = self.responses.facts(slot) if slot.turn else None
        return slot._replace(item=self.suite.with_facts(slot.item, facts)) if facts else slot

    def conclude(self, slots: Slots | None = None) -> Summary:
        """Store the summary of the whole folder. Give that of the slots, if there are any."""
        whole = self._summarize(partial(self.manifest.slots, self.items))
        self.responses.check_in_place()
        self.grading.write_summary(whole)
        if setup := self.suite.setup:
            write_json(self.path / JUDGING, setup)
        first, last = self.responses.first_at, self.responses.last_at
        self.manifest.started = timestamp(first) if first else None
        self.manifest.ended = timestamp(last) if last else None
        self.manifest.grading = self.grading.id
        self.manifest.summed_up = len(self.manifest.selections)
        self.manifest.write(self.path)
        return self._summarize(slots.__iter__) if slots and len(slots) != whole.total else whole

    def _summarize(self, slots: Callable[[], Iterator[Slot]]) -> Summary:
        def after(turn: int) -> Iterator[tuple[Slot, Result | None]]:
            """An episode that ended sooner stands with its last answer."""
            for slot in map(self.last_turn, slots()):
                then = self.as_seen(slot._replace(turn=min(turn, slot.turn)))
                yield then, self.grading.result(then)

        store, turns = self.responses, self.manifest.turns
        summary = summarize(self.suite, self.manifest.identity["model"], self.items, after(turns))
        if turns > 1:
            summary = with_turns(summary, self.suite, self.items, map(after, range(turns)))
        notes = [
            f"Some requests had their {name} adjusted; responses.jsonl says how."
            for name in sorted(store.adjustments)
        ]
        if store.served and store.without_served:
            notes.append(f"{store.without_served:,} replies do not say which model served them.")
        judges = [(name, store.judge_ledger(who)) for who, name in store.judges.items()]
        return replace(
            summary,
            notes=[*summary.notes, *notes],
            folder=self.path,
            cost=store.ledger.total,
            median_latency=store.ledger.median_latency,
            judges=[Spending(name, by.calls, by.total, by.median_latency) for name, by in judges],
            stopped=self.calls.stopped,
            served=dict(store.served),
        )


def read_if_same(path: Path, identity: Mapping[str, Any]) -> Manifest | None:
    """The manifest of the run to resume, or None if there is nothing worth keeping."""
    if not is_run(path):
        for file in (path / RESPONSES, path / JUDGING):
            if file.is_file() and file.stat().st_size:
                raise InputError(f"{path} holds {file.name} but no run.json; choose another --out")
        return None
    manifest = Manifest.read(path)
    if not (different := differences(raised_to(manifest.identity, identity), identity)):
        return manifest
    if Responses(path).holds_paid_calls:
        raise InputError(
            f"{path} holds another run, which differs in {'; '.join(different)}. "
            "Choose another --out."
        )
    return None  # such as a first try with a mistyped model name


def to_ask_again(
    store: Responses, stored: Mapping[str, Any], wanted: Mapping[str, Any]
) -> list[Key]:
    """A higher limit would not have changed an answer that was whole."""
    return store.truncated() if any(stored.get(key) != wanted.get(key) for key in LIMITS) else []


@contextmanager
def open_calls(
    path: Path, identity: Mapping[str, Any], models: Models, data: str = ""
) -> Iterator[tuple[Manifest, Calls]]:
    """Lock the folder, and open its store for calls. Closing waits for those in flight."""
    with locked(path):
        manifest = read_if_same(path, identity) or Manifest(dict(identity), data)
        if earlier := exposed(path / MANIFEST, path / JUDGING):  # once sealed, they cannot be found
            for file in (*path.glob(RESPONSES), *path.glob("gradings/*/*.json*")):
                scrub_details(file, earlier)
        manifest.prices = manifest.prices.updated(models.prices)
        manifest.judge_prices |= models.judge_prices
        manifest.write(path)
        with (
            closing(ResponseStore(path, manifest.prices, manifest.judge_prices)) as store,
            closing(Calls(store, models)) as calls,
        ):
            if (raised := raised_to(manifest.identity, identity)) != manifest.identity:
                for item, *rest in to_ask_again(store, manifest.identity, identity):
                    store.withdraw(Slot(Item(item, ""), *rest))
                manifest.identity = raised
                manifest.write(path)
            yield manifest, calls


@contextmanager
def open_run(
    path: Path,
    suite: Suite,
    items: ItemSet,
    identity: Mapping[str, Any],
    models: Models,
    selection: Selection | None = None,
) -> Iterator[RunFolder]:
    with open_calls(path, identity, models, items.source) as (manifest, calls):
        manifest.data, manifest.questions = items.source, items.questions
        if selection and selection not in manifest.selections:
            manifest.selections.append(selection)
        manifest.write(path)
        # Other rules or judges take the place of the kept ones once they have concluded a grading.
        kept = kept_setup(suite, path, manifest)
        suite = suite.in_run(items, models.identities, kept)
        if not kept and suite.setup:
            write_json(path / JUDGING, suite.setup)
        with closing(Grading(path, suite, calls.store)) as grading:
            yield RunFolder(path, suite, items, manifest, grading, calls)


def kept_setup(suite: Suite, run: Path, manifest: Manifest) -> Mapping[str, Any]:
    """How the run was last graded: its rules and its judges."""
    with suppress(FileNotFoundError, ValueError):  # naming the judges makes it again
        kept: Mapping[str, Any] = parse_json((run / JUDGING).read_bytes(), STORED_LEVELS)
        return kept
    summary = manifest.grading and read_summary(run, manifest.grading)
    grader = summary.get("grader", {}) if summary else {}
    return {name: text for name, text in grader.items() if hasattr(suite.options, name)}


@contextmanager
def locked(path: Path) -> Iterator[None]:
    made = [folder for folder in (path, *path.parents) if not folder.exists()]
    with lock_folder(path), _removed_if_in_vain(path, made) if made else nullcontext():
        yield


@contextmanager
def _removed_if_in_vain(path: Path, made: list[Path]) -> Iterator[None]:
    """A new run that fails before its first call, as for want of a key, leaves nothing behind."""
    ours = path.stat()
    try:
        yield
    except BaseException:
        with suppress(OSError):
            if os.path.samestat(ours, path.stat()) and not (path / RESPONSES).stat().st_size:
                shutil.rmtree(path)
                for parent in made[1:]:
                    parent.rmdir()
        raise
