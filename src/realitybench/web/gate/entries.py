"""The pages that a gate is given, and their way to the grader."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from realitybench.core.errors import InputError
from realitybench.core.io.tables import Table
from realitybench.core.run.grading import grading_pool, prepare_grading
from realitybench.core.types import Grade, Item, Outcome, Response, Slot
from realitybench.core.workers.local import all_cores
from realitybench.core.workers.pool import Threads, at_most, choose_workers
from realitybench.web.app.credentials import read_credentials
from realitybench.web.app.masking import Masker
from realitybench.web.app.upstream import check_running
from realitybench.web.generator.app import WebApp
from realitybench.web.generator.grading.plan import AppCheck, plan_app_checks
from realitybench.web.generator.sets import app_item, find_app
from realitybench.web.grading.shared_browser import BROWSER
from realitybench.web.submission import is_url, read_answer
from realitybench.web.suite import NO_RUNNING_APP, Web, task_item
from realitybench.web.tasks.catalogue import find_task
from realitybench.web.tasks.check_plan import PlannedCheck, plan_checks
from realitybench.web.tasks.schema import WebTask


class Page(NamedTuple):
    name: str
    task: WebTask | WebApp
    answer: Response

    @property
    def item(self) -> Item:
        return app_item(self.task) if isinstance(self.task, WebApp) else task_item(self.task)

    @property
    def plan(self) -> Sequence[PlannedCheck | AppCheck]:
        return (
            plan_app_checks(self.task) if isinstance(self.task, WebApp) else plan_checks(self.task)
        )

    @property
    def titles(self) -> dict[str, str]:
        return {check.id: check.name for check in self.plan}

    @property
    def public_name(self) -> str:
        """For what is passed on, which names no folder of this machine."""
        return Path(self.name).name if Path(self.name).is_absolute() else self.name


def read_page(task: str, page: str, base: Path = Path()) -> Page:
    """`page` is a path or a URL. What would leave it unscored is refused here, before any work."""
    if app := find_app(task):
        if is_url(page):
            raise InputError(NO_RUNNING_APP)
        return Page(page, app, read_answer(base / page))
    found = find_task(task, base)
    secrets = read_credentials(found).secrets
    if not is_url(page):
        return Page(page, found, read_answer(base / page))
    check_running(page)
    name = Masker(secrets.values()).text(page.partition("?")[0])  # a query may hold a key
    return Page(name, found, Response(Outcome.ANSWERED, site=page))


def read_manifest(path: Path) -> list[Page]:
    pages = []
    for row in Table(path, {"task": (), "page": ("file", "path", "url")}):
        task, page = row.text("task"), row.text("page")
        try:
            pages.append(read_page(task, page.replace("\\", "/"), path.parent))
        except InputError as error:
            raise row.error(error) from None
    if not pages:  # or the gate would pass on nothing
        raise InputError(f"{path} lists no pages")
    return pages


def grade_pages(
    pages: Sequence[Page], count: int | None, ray: str | None = None
) -> Iterator[tuple[Page, Grade]]:
    if ray and any(isinstance(page.answer.site, str) for page in pages):
        raise InputError("a running app is graded from this machine; leave out --ray")
    usual = max(1, all_cores() // 2)  # each worker has a browser beside it
    if (workers := at_most(choose_workers(count, ray, usual), len(pages))) == 1:
        workers = Threads(0)
        BROWSER.start()
    suite = Web()
    suite.needs_sandbox = False  # these pages are the user's own
    prepare_grading(suite, workers)
    with closing(grading_pool(suite, workers)) as pool:
        graded = pool.map((Slot(page.item), page.answer) for page in pages)
        yield from ((page, grade) for page, (_, (_, grade)) in zip(pages, graded, strict=True))
