"""A run folder, opened by the one process that may write it."""

import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import filelock

from realitybench.core.errors import InputError
from realitybench.core.files import write_json
from realitybench.core.grading import Result, grade_all, grade_one
from realitybench.core.judges import JudgedSuite
from realitybench.core.nesting import STORED_LEVELS, parse_json
from realitybench.core.progress import Progress
from realitybench.core.run.asking import Pace
from realitybench.core.run.costs import Prices
from realitybench.core.run.gradings import Grading, read_summary
from realitybench.core.run.judging import Judges, Panel
from realitybench.core.run.manifest import FILE as MANIFEST
from realitybench.core.run.manifest import Manifest, differences, is_run
from realitybench.core.run.responses import FILE as RESPONSES
from realitybench.core.run.responses import Responses, ResponseStore
from realitybench.core.secrets import exposed, scrub_details
from realitybench.core.selection import Selection, Slots
from realitybench.core.suite import Suite
from realitybench.core.summary import Spending, Summary, summarize
from realitybench.core.types import Grade, ItemSet, Outcome, Response, Slot
from realitybench.core.workers import Workers, at_most

LOCK, JUDGING = ".lock", "judging.json"


@dataclass(frozen=True)
class RunFolder:
    path: Path
    suite: Suite
    items: ItemSet
    manifest: Manifest
    responses: ResponseStore
    grading: Grading
    panel: Panel

    def grade(
        self, slots: Iterable[Slot | None], total: int, workers: Workers, progress: Progress
    ) -> None:
        """`slots` may still be coming in. `total` is how many there will be at most."""
        progress.start("Grading", total)
        jobs = ((slot, self.responses.load(slot)) if slot else None for slot in slots)
        if isinstance(self.suite, JudgedSuite):
            judged = self.panel.work_through(self.grade_here, jobs)
            graded: Iterable[tuple[Slot, Result, Grade]] = ((j[0], *done) for j, done in judged)
        else:
            graded = grade_all(self.suite, jobs, at_most(workers, total))
        for slot, result, grade in graded:
            if result.status == Outcome.MISSING and self.responses.is_damaged(slot):
                result = Result(Outcome.FAILED.value, {}, "its stored image is damaged")
            self.grading.add(slot, result, grade)
            progress.advance("Grading", self.responses.spent_on_judges)

    def grade_here(self, job: tuple[Slot, Response]) -> tuple[Result, Grade]:
        """In this thread, with the suite's judges if it has any."""
        identities = self.suite.identities if isinstance(self.suite, JudgedSuite) else {}
        judges = {name: self.panel.seat(identity, job[0]) for name, identity in identities.items()}
        return grade_one(self.suite, job, judges)

    def conclude(self, slots: Slots | None = None, stopped: str | None = None) -> Summary:
        """Store the summary of the whole folder. Give that of the slots, if there are any."""
        stopped = stopped or self.panel.stopped
        whole = self._summarize(self.manifest.slots(self.items), stopped)
        self.grading.write_summary(whole)
        if setup := self.suite.setup:
            write_json(self.path / JUDGING, setup)
        self.manifest.grading = self.grading.id
        self.manifest.summed_up = len(self.manifest.selections)
        self.manifest.write(self.path)
        return self._summarize(slots, stopped) if slots and len(slots) != whole.total else whole

    def _summarize(self, slots: Iterable[Slot], stopped: str | None) -> Summary:
        model, ledger = self.manifest.identity["model"], self.responses.ledger
        summary = summarize(
            self.suite, model, self.items, ((s, self.grading.result(s)) for s in slots)
        )
        adjusted = [
            f"Some requests had their {name} adjusted; responses.jsonl says how."
            for name in sorted(self.responses.adjustments)
        ]
        served, unnamed = dict(self.responses.served), self.responses.without_served
        if served and unnamed:
            adjusted.append(f"{unnamed:,} replies do not say which model served them.")
        judges = [
            (name, self.responses.judge_ledger(j)) for j, name in self.responses.judges.items()
        ]
        return replace(
            summary,
            notes=[*summary.notes, *adjusted],
            folder=self.path,
            cost=ledger.total,
            median_latency=ledger.median_latency,
            judges=[Spending(name, by.calls, by.total, by.median_latency) for name, by in judges],
            stopped=stopped,
            served=served,
        )


def read_if_same(path: Path, identity: Mapping[str, Any]) -> Manifest | None:
    """The manifest of the run to resume, or None if there is nothing worth keeping."""
    if not is_run(path):
        for file in (path / RESPONSES, path / JUDGING):
            if file.is_file() and file.stat().st_size:
                raise InputError(f"{path} holds {file.name} but no run.json; choose another --out")
        return None
    manifest = Manifest.read(path)
    different = differences(manifest.identity, identity)
    if not different:
        return manifest
    if Responses(path, Prices()).holds_paid_calls:
        raise InputError(
            f"{path} holds another run, which differs in {'; '.join(different)}. "
            "Choose another --out."
        )
    return None  # such as a first try with a mistyped model name


@contextmanager
def open_run(
    path: Path,
    suite: Suite,
    items: ItemSet,
    identity: Mapping[str, Any],
    selection: Selection | None = None,
    prices: Prices | None = None,
    judges: Judges | None = None,
    pace: Pace | None = None,
) -> Iterator[RunFolder]:
    judges = judges or Judges()
    with ExitStack() as stack:
        stack.enter_context(locked(path))
        manifest = read_if_same(path, identity) or Manifest(identity, items.source)
        if earlier := exposed(path / MANIFEST, path / JUDGING):  # once sealed, they cannot be found
            for file in (*path.glob(RESPONSES), *path.glob("gradings/*/*.json*")):
                scrub_details(file, earlier)
        manifest.data, manifest.questions = items.source, items.questions
        if selection and selection not in manifest.selections:
            manifest.selections.append(selection)
        if prices:
            given = {name: price for name, price in asdict(prices).items() if price is not None}
            manifest.prices = replace(manifest.prices, **given)
        manifest.judge_prices |= judges.prices
        manifest.write(path)
        responses = ResponseStore(path, manifest.prices, manifest.judge_prices)
        stack.enter_context(closing(responses))
        suite = _set_up(suite, path, manifest, items, judges)
        grading = stack.enter_context(closing(Grading(path, suite, responses)))
        panel = stack.enter_context(closing(Panel(responses, judges, pace or Pace())))
        yield RunFolder(path, suite, items, manifest, responses, grading, panel)


def kept_setup(suite: Suite, run: Path, manifest: Manifest) -> Mapping[str, Any]:
    """How the run was last graded: its rules and its judges."""
    with suppress(FileNotFoundError, ValueError):  # naming the judges makes it again
        kept: Mapping[str, Any] = parse_json((run / JUDGING).read_bytes(), STORED_LEVELS)
        return kept
    summary = manifest.grading and read_summary(run, manifest.grading)
    grader = summary.get("grader", {}) if summary else {}
    return {name: text for name, text in grader.items() if hasattr(suite.options, name)}


def _set_up(suite: Suite, run: Path, manifest: Manifest, items: ItemSet, judges: Judges) -> Suite:
    """Other rules or judges take the place of the kept ones once they have concluded a grading."""
    kept = kept_setup(suite, run, manifest)
    suite = suite.in_run(items, judges.identities, kept)
    if not kept and suite.setup:
        write_json(run / JUDGING, suite.setup)
    return suite


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Make the folder if need be, and keep other processes from writing it."""
    if path.exists() and not path.is_dir():
        raise InputError(f"{path} is a file, and a run needs a folder")
    made = [folder for folder in (path, *path.parents) if not folder.exists()]
    path.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        try:  # the system lets go of the lock when a process ends, however it ends
            stack.enter_context(filelock.FileLock(path / LOCK, blocking=False))
        except filelock.Timeout:
            raise InputError(f"another process is writing {path}") from None
        if made and not is_run(path):
            stack.enter_context(_removed_if_in_vain(path, made))
        yield


@contextmanager
def _removed_if_in_vain(path: Path, made: list[Path]) -> Iterator[None]:
    """A new run that fails before its first call, as for want of a key, leaves nothing behind."""
    try:
        yield
    except BaseException:
        with suppress(OSError):
            if not (path / RESPONSES).stat().st_size:
                shutil.rmtree(path)
                for parent in made[1:]:
                    parent.rmdir()
        raise
