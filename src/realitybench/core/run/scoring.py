"""Grade what already exists: answers made elsewhere, or a run's. Only judges are asked."""

import logging
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from realitybench.core.errors import InputError, name_some, suggest
from realitybench.core.progress import Progress
from realitybench.core.run.calls import Models
from realitybench.core.run.grading import Graded, grading_pool, prepare_grading
from realitybench.core.run.imported import read_answers
from realitybench.core.run.loop import GRADING, play
from realitybench.core.run.selection import Selection
from realitybench.core.store.copy_answers import TruthChanged, copy_answers, earlier_run
from realitybench.core.store.folder import RunFolder, open_run
from realitybench.core.store.manifest import Manifest, default_folder, identify, is_run
from realitybench.core.suite import Suite
from realitybench.core.summary import Summary, summarize
from realitybench.core.types import ItemSet, Outcome, Response, Slot
from realitybench.core.workers.pool import Threads, Workers, at_most

log = logging.getLogger(__name__)


def score_run(
    suite: Suite,
    run: Path,
    data: str | None,
    out: Path | None,
    models: Models,
    workers: Workers,
    progress: Progress,
) -> Summary:
    prepare_grading(suite, workers, Manifest.read(run).identity["model"])
    try:
        items = _items_of_run(suite, run, data)
    except TruthChanged as changed:
        items, run = changed.items, copy_answers(run, changed.items, out)
    if out and out.resolve() != run.resolve():
        raise InputError(f"{run} is a run folder and keeps its own grades; leave out --out")
    with open_run(run, suite, items, Manifest.read(run).identity, models) as folder:
        return regrade(folder, workers, progress)


def score_answers(
    suite: Suite,
    source: Path,
    items: ItemSet,
    selection: Selection,
    out: Path | None,
    models: Models,
    workers: Workers,
    progress: Progress,
) -> Summary:
    if out and out.resolve() == source.resolve():
        # It would be read as a run from then on, and changed files would go unseen.
        raise InputError(f"{source} holds the answers; give --out a folder of its own")
    prepare_grading(suite, workers)
    answers = read_answers(source, suite.medium, [item.id for item in items.items])
    if repeats := answers.repeats:
        log.info("Several answers for one id count as repeats: %s", name_some(repeats))
    slots = [
        Slot(item, n) for item in selection.items(items) for n in range(repeats.get(item.id, 1))
    ]
    jobs = ((slot, answers.get(slot.item.id, slot.repeat)) for slot in slots)
    if out is None and not suite.no_judge:  # a judge's replies must be kept
        suite, results = suite.in_run(items, {}, {}), []
        progress.start(GRADING, len(slots))
        with closing(grading_pool(suite, at_most(workers, len(slots)))) as pool:
            for (slot, _), (result, _) in pool.map(jobs):
                results.append((slot, result.slimmed()))
                progress.advance(GRADING)
        return summarize(suite, _maker(source)["model"], items, results)
    with _imported(suite, source, items, out, models) as folder:
        for item in items.items:  # the folder holds these answers, and none of an earlier import
            for repeat in range(repeats.get(item.id, 1), folder.manifest.repeats.get(item.id, 1)):
                folder.responses.withdraw(Slot(item, repeat))
        folder.manifest.selections, folder.manifest.repeats = [selection], repeats
        progress.start("Copying", len(slots))
        for slot, response in jobs:
            folder.responses.add_if_changed(slot, _in_memory(response))
            progress.advance("Copying")
        return regrade(folder, workers, progress)


def regrade(
    folder: RunFolder, workers: Workers, progress: Progress, again: bool = False
) -> Summary:
    play(folder, folder.manifest.slots(folder.items), workers, progress, again)
    return folder.conclude()


def explain(
    suite: Suite, source: Path, data: str | None, out: Path | None, name: str, models: Models
) -> tuple[Suite, Slot, Response, Graded]:
    """The answer to one item, and its grade. Of a run, that is its first repeat's last turn."""
    if is_run(source):
        with reopened(suite, source, data, models) as folder:
            slot = folder.as_seen(folder.last_turn(_slot(folder.items, name)))
            if not (response := folder.responses.get(slot.key)):
                raise InputError(f"{source} has no response for {name!r}")
            return folder.suite, slot, response, _grade_stored(folder, slot)
    items = suite.items(data)
    slot = _slot(items, name)
    response = read_answers(source, suite.medium, [item.id for item in items.items]).get(name, 0)
    kept = out if out and is_run(out) else None  # else `out` is only for the picture
    suite, graded = grade_answer(suite, items, slot, response, models, source, kept)
    return suite, slot, response, graded


def grade_answer(
    suite: Suite,
    items: ItemSet,
    slot: Slot,
    response: Response,
    models: Models,
    source: Path | None = None,
    out: Path | None = None,
) -> tuple[Suite, Graded]:
    """In this process. Judges' replies are kept in the run of `source`, if there is one."""
    if not suite.no_judge:
        suite = suite.in_run(items, {}, {})
        return suite, grading_pool(suite, Threads(0)).submit((slot, response)).result()
    with ExitStack() as stack:
        if not source:
            source = out = Path(stack.enter_context(TemporaryDirectory()))
        folder = stack.enter_context(_imported(suite, source, items, out, models))
        folder.responses.add_if_changed(slot, _in_memory(response))
        return folder.suite, _grade_stored(folder, slot)


@contextmanager
def reopened(suite: Suite, path: Path, data: str | None, models: Models) -> Iterator[RunFolder]:
    items = _items_of_run(suite, path, data)
    with open_run(path, suite, items, Manifest.read(path).identity, models) as folder:
        yield folder


def _grade_stored(folder: RunFolder, slot: Slot) -> Graded:
    with closing(folder.graders(Threads(0))) as pool:
        graded = folder.calls.result(pool.submit((slot, folder.responses.load(slot))))
    if not graded:
        raise InputError(f"{slot.item.id} is not judged: {folder.calls.stopped}")
    return graded


def _maker(source: Path) -> dict[str, str]:
    return {"model": f"files/{source.resolve().name}", "source": str(source.resolve())}


def _imported(
    suite: Suite, source: Path, items: ItemSet, out: Path | None, models: Models
) -> AbstractContextManager[RunFolder]:
    identity = identify(suite.name, items, _maker(source))
    path = out or default_folder(identity)
    if not out and (earlier := earlier_run(path, identity, items)):
        copy_answers(earlier, items, path)  # for the judges' replies
    return open_run(path, suite, items, identity, models, None if is_run(path) else Selection())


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
        return replace(response, image=response.image.read_bytes())
    except OSError as error:
        return Response(Outcome.MISSING, detail=f"{response.image}: {error.strerror}")


def _items_of_run(suite: Suite, path: Path, data: str | None) -> ItemSet:
    manifest = Manifest.read(path)
    if manifest.identity["suite"] != suite.name:
        raise InputError(f"{path} is a run of {manifest.identity['suite']}, not of {suite.name}")
    # A set's name may end in the flags that it is read with, which a moved set still needs.
    if data and "?" not in data and (flags := re.search(r"\?\w+=[^?]*$", manifest.data)):
        data += flags[0]
    try:
        items = suite.items(data or manifest.data)
    except InputError as error:
        hint = "" if data else ". If the run's items have moved, name them with --data"
        raise InputError(f"{error}{hint}") from None
    if items.digest == manifest.identity["items"]:
        return items
    if items.questions == manifest.questions:
        raise TruthChanged(path, suite.name, items)
    raise InputError(f"{items.source} does not hold the items that {path} was run on")
