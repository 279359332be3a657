"""The pages that a gate is given, and their way to the grader."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from realitybench.core.errors import InputError
from realitybench.core.io.tables import Table
from realitybench.core.run.grading import grading_pool, prepare_grading
from realitybench.core.types import Grade, Response, Slot
from realitybench.core.workers.local import all_cores
from realitybench.core.workers.pool import Threads, at_most, choose_workers
from realitybench.web.grading.shared_browser import BROWSER
from realitybench.web.submission import read_answer
from realitybench.web.suite import Web, task_item
from realitybench.web.tasks.catalogue import find_task
from realitybench.web.tasks.schema import WebTask


class Page(NamedTuple):
    name: str
    task: WebTask
    answer: Response


def read_manifest(path: Path) -> list[Page]:
    pages = []
    for row in Table(path, {"task": (), "page": ("file", "path")}):
        task, page = row.text("task"), row.text("page")
        try:
            answer = read_answer(path.parent / page.replace("\\", "/"))
            pages.append(Page(page, find_task(task, path.parent), answer))
        except InputError as error:
            raise row.error(error) from None
    if not pages:  # or the gate would pass on nothing
        raise InputError(f"{path} lists no pages")
    return pages


def grade_pages(
    pages: Sequence[Page], count: int | None, ray: str | None = None
) -> Iterator[tuple[Page, Grade]]:
    usual = max(1, all_cores() // 2)  # each worker has a browser beside it
    if (workers := at_most(choose_workers(count, ray, usual), len(pages))) == 1:
        workers = Threads(0)
        BROWSER.start()
    suite = Web()
    suite.needs_sandbox = False  # these pages are the user's own
    prepare_grading(suite, workers)
    with closing(grading_pool(suite, workers)) as pool:
        graded = pool.map((Slot(task_item(page.task)), page.answer) for page in pages)
        yield from ((page, grade) for page, (_, (_, grade)) in zip(pages, graded, strict=True))
