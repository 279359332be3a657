"""Grade what already exists: answers made elsewhere, or a run's. No model is asked."""

import logging
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path

from realitybench.core.answers import read_answers
from realitybench.core.errors import InputError, name_some, suggest
from realitybench.core.grading import Result, grade_all, grade_one, prepare_grading
from realitybench.core.judges import JudgedSuite
from realitybench.core.progress import Progress
from realitybench.core.run.asking import Pace
from realitybench.core.run.carrying import TruthChanged, carry_over, earlier_run
from realitybench.core.run.folder import RunFolder, open_run
from realitybench.core.run.judging import Halted, Judges
from realitybench.core.run.manifest import Manifest, default_folder, identify, is_run
from realitybench.core.selection import Selection
from realitybench.core.suite import Suite
from realitybench.core.summary import Summary, summarize
from realitybench.core.types import Grade, ItemSet, Outcome, Response, Slot
from realitybench.core.workers import Workers, at_most

log = logging.getLogger(__name__)


def score(
    suite: Suite,
    source: Path,
    data: str | None,
    out: Path | None,
    workers: Workers,
    progress: Progress,
    judges: Judges | None = None,
    pace: Pace | None = None,
    selection: Selection | None = None,
) -> Summary:
    """`selection` says which items the answers made elsewhere are meant for."""
    maker = Manifest.read(source).identity if is_run(source) else _maker(source)
    prepare_grading(suite, workers, maker["model"])
    selection = selection or Selection()
    if is_run(source):
        if selection != Selection():
            raise InputError("--limit and --only are for answers made elsewhere; a run has its own")
        try:
            items = _items_of_run(suite, source, data)
        except TruthChanged as changed:
            items, source = changed.items, carry_over(source, changed.items, out)
        if out and out.resolve() != source.resolve():
            raise InputError(f"{source} is a run folder and keeps its own grades; leave out --out")
        identity = Manifest.read(source).identity
        with open_run(source, suite, items, identity, judges=judges, pace=pace) as folder:
            return regrade(folder, workers, progress)

    if out and out.resolve() == source.resolve():
        # It would be read as a run from then on, and changed files would go unseen.
        raise InputError(f"{source} holds the answers; give --out a folder of its own")
    items = suite.items(data)
    answers = read_answers(source, suite.medium, [item.id for item in items.items])
    if answers.repeats:
        log.info("Several answers for one id count as repeats: %s", name_some(answers.repeats))
    slots = [
        Slot(i, n) for i in selection.items(items) for n in range(answers.repeats.get(i.id, 1))
    ]
    if out is None and not isinstance(suite, JudgedSuite):  # a judge's replies must be kept
        suite = suite.in_run(items, {}, {})
        progress.start("Grading", len(slots))
        results = []
        jobs = ((slot, answers.get(*slot.key)) for slot in slots)
        for slot, result, _ in grade_all(suite, jobs, at_most(workers, len(slots))):
            results.append((slot, result.slimmed()))
            progress.advance("Grading")
        return summarize(suite, _maker(source)["model"], items, results)

    with _imported(suite, source, items, out, judges, pace) as folder:
        for item in items.items:  # the folder holds these answers, and none of an earlier import
            for repeat in range(
                answers.repeats.get(item.id, 1), folder.manifest.repeats.get(item.id, 1)
            ):
                folder.responses.withdraw(Slot(item, repeat))
        folder.manifest.selections, folder.manifest.repeats = [selection], answers.repeats
        progress.start("Copying", len(slots))
        for slot in slots:
            folder.responses.add_if_changed(slot, _in_memory(answers.get(*slot.key)))
            progress.advance("Copying")
        return regrade(folder, workers, progress)


def explain(
    suite: Suite,
    source: Path,
    data: str | None,
    out: Path | None,
    name: str,
    judges: Judges,
    pace: Pace,
) -> tuple[Suite, Slot, Response, Result, Grade]:
    """The answer to one item, and its grade. In a run with repeats, that is the first."""
    with ExitStack() as stack:
        if is_run(source):
            folder = stack.enter_context(reopened(suite, source, data, judges, pace))
            slot = _slot(folder.items, name)
            if not folder.responses.call(slot.key):
                raise InputError(f"{source} has no response for {name!r}")
        else:
            items = suite.items(data)
            answers = read_answers(source, suite.medium, [item.id for item in items.items])
            slot, first = _slot(items, name), answers.get(name, 0)
            if not isinstance(suite, JudgedSuite):
                suite = suite.in_run(items, {}, {})
                return suite, slot, first, *grade_one(suite, (slot, first))
            kept = out if out and is_run(out) else None  # else `out` is only for the picture
            folder = stack.enter_context(_imported(suite, source, items, kept, judges, pace))
            folder.responses.add_if_changed(slot, _in_memory(first))
        response = folder.responses.load(slot)
        try:
            return folder.suite, slot, response, *folder.grade_here((slot, response))
        except Halted:
            raise InputError(f"{name} is not judged: {folder.panel.stopped}") from None


def _maker(source: Path) -> dict[str, str]:
    return {"model": f"files/{source.resolve().name}", "source": str(source.resolve())}


def _imported(
    suite: Suite,
    source: Path,
    items: ItemSet,
    out: Path | None,
    judges: Judges | None,
    pace: Pace | None,
) -> AbstractContextManager[RunFolder]:
    identity = identify(suite.name, items, _maker(source))
    path = out or default_folder(identity)
    if not out and (earlier := earlier_run(path, identity, items)):
        carry_over(earlier, items, path)  # for the judges' replies
    return open_run(path, suite, items, identity, Selection(), None, judges, pace)


def _slot(items: ItemSet, name: str) -> Slot:
    by_id = {item.id: item for item in items.items}
    if name not in by_id:
        raise InputError(f"no item has the id {name!r}; {suggest(name, by_id)}")
    return Slot(by_id[name])


def _in_memory(response: Response) -> Response:
    """Tells a file that cannot be read apart from a run folder that cannot be written."""
    if not isinstance(response.image, Path):
        return response
    try:
        return Response(response.outcome, image=response.image.read_bytes())
    except OSError as error:
        return Response(Outcome.MISSING, detail=f"{response.image}: {error.strerror}")


@contextmanager
def reopened(
    suite: Suite,
    path: Path,
    data: str | None,
    judges: Judges | None = None,
    pace: Pace | None = None,
) -> Iterator[RunFolder]:
    items, identity = _items_of_run(suite, path, data), Manifest.read(path).identity
    with open_run(path, suite, items, identity, judges=judges, pace=pace) as folder:
        yield folder


def _items_of_run(suite: Suite, path: Path, data: str | None) -> ItemSet:
    manifest = Manifest.read(path)
    if manifest.identity["suite"] != suite.name:
        raise InputError(f"{path} is a run of {manifest.identity['suite']}, not of {suite.name}")
    # A set's name may end in the flags that it is read with, which a moved set still needs.
    flags = re.search(r"\?\w+=[^?]*$", manifest.data)
    try:
        items = suite.items(
            data + flags[0] if data and flags and "?" not in data else data or manifest.data
        )
    except InputError as error:
        hint = "" if data else ". If the run's items have moved, name them with --data"
        raise InputError(f"{error}{hint}") from None
    if items.digest == manifest.identity["items"]:
        return items
    if items.questions == manifest.questions:
        raise TruthChanged(path, suite.name, items)
    raise InputError(f"{items.source} does not hold the items that {path} was run on")


def regrade(
    folder: RunFolder, workers: Workers, progress: Progress, again: bool = False
) -> Summary:
    """`again` takes in the answers that have a grade already."""
    due = [
        slot
        for slot in folder.manifest.slots(folder.items)
        if folder.grading.is_due(slot) or (again and folder.grading.result(slot))
    ]
    folder.grade(due, len(due), workers, progress)
    return folder.conclude()
