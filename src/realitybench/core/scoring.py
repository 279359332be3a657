"""Grade what already exists: answers made elsewhere, or a run's. No model is asked."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from realitybench.core.answers import read_answers
from realitybench.core.errors import InputError, suggest
from realitybench.core.grading import grade_all
from realitybench.core.progress import Progress
from realitybench.core.run.folder import RunFolder, open_run
from realitybench.core.run.manifest import Manifest, identify, is_run
from realitybench.core.selection import Selection
from realitybench.core.suite import Suite
from realitybench.core.summary import Summary, summarize
from realitybench.core.types import ItemSet, Outcome, Response, Slot


def score(
    suite: Suite, source: Path, data: str | None, out: Path | None, workers: int, progress: Progress
) -> Summary:
    suite.prepare()
    if is_run(source):
        if out and out.resolve() != source.resolve():
            raise InputError(f"{source} is a run folder and keeps its own grades; leave out --out")
        with _reopened(suite, source, data) as folder:
            return _regrade(folder, workers, progress)

    items = suite.items(data)
    slots = [Slot(item) for item in items.items]
    answers = read_answers(source, suite.medium, [item.id for item in items.items])
    model = f"files/{source.resolve().name}"
    if out is None:
        progress.start("Grading", len(slots))
        results = []
        jobs = ((slot, answers[slot.item.id]) for slot in slots)
        for slot, result, _ in grade_all(suite, jobs, min(workers, len(slots))):
            results.append((slot, result.slimmed()))
            progress.advance("Grading")
        return summarize(suite, model, items, results)

    identity = identify(suite.name, items, {"model": model, "source": str(source.resolve())})
    with open_run(out, suite, items, identity, Selection()) as folder:
        progress.start("Copying", len(slots))
        for slot in slots:
            folder.responses.add_if_changed(slot, _in_memory(answers[slot.item.id]))
            progress.advance("Copying")
        return _regrade(folder, workers, progress)


def find_answer(suite: Suite, source: Path, data: str | None, name: str) -> tuple[Slot, Response]:
    """The answer to one item. In a run with repeats, that is the first."""
    if is_run(source):
        with _reopened(suite, source, data) as folder:
            slot = _slot(folder.items, name)
            if not folder.responses.call(slot.key):
                raise InputError(f"{source} has no response for {name!r}")
            return slot, folder.responses.load(slot)
    items = suite.items(data)
    answers = read_answers(source, suite.medium, [item.id for item in items.items])
    return _slot(items, name), answers[name]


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
def _reopened(suite: Suite, path: Path, data: str | None) -> Iterator[RunFolder]:
    manifest = Manifest.read(path)
    if manifest.identity["suite"] != suite.name:
        raise InputError(f"{path} is a run of {manifest.identity['suite']}, not of {suite.name}")
    try:
        items = suite.items(data or manifest.data)
    except InputError as error:
        hint = "" if data else ". If the run's items have moved, name them with --data"
        raise InputError(f"{error}{hint}") from None
    if items.digest != manifest.identity["items"]:
        raise InputError(f"{items.source} does not hold the items that {path} was run on")
    with open_run(path, suite, items, manifest.identity) as folder:
        yield folder


def _regrade(folder: RunFolder, workers: int, progress: Progress) -> Summary:
    due = list(filter(folder.grading.is_due, folder.manifest.slots(folder.items)))
    folder.grade(due, len(due), workers, progress)
    return folder.conclude()
