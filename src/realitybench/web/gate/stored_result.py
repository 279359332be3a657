"""An earlier result of `grade`, which a page must not fall behind."""

import logging
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel

from realitybench.core.errors import InputError
from realitybench.core.io.json_text import parse_json
from realitybench.core.io.records import load
from realitybench.core.io.text import open_text
from realitybench.web.gate.entries import Page

log = logging.getLogger(__name__)

_WHAT = "a result of 'grade --json' or 'grade --out'"


class _StoredCheck(BaseModel):
    id: str
    passed: bool


class _StoredPage(BaseModel):
    task_name: str
    page: str = ""
    test_details: list[_StoredCheck] = []  # none, if the page was unscored


class StoredResult:
    def __init__(self, path: Path) -> None:
        self.path = path
        if not path.is_file():
            raise InputError(f"{path} does not exist; --against takes {_WHAT}")
        try:
            with open_text(path, _WHAT) as file:
                stored = parse_json(file.read())
            pages = stored.get("pages", [stored]) if isinstance(stored, dict) else stored
            self._pages = load(list[_StoredPage], pages)
        except ValueError as error:
            raise InputError(f"{path} is not {_WHAT}: {error}") from None

    def passed_by(self, page: Page) -> list[str]:
        """The ids of the checks that it passed then."""
        checks = (check for stored in self._matching(page) for check in stored.test_details)
        return list(dict.fromkeys(check.id for check in checks if check.passed))

    def check_covers(self, pages: Sequence[Page]) -> None:
        new = [page for page in pages if not self._matching(page)]
        if len(new) == len(pages):
            raise InputError(f"{self.path} has no result for the task {pages[0].task.id!r}")
        for page in new:
            log.warning("%s has no result for %s (%s).", self.path, page.name, page.task.id)
        for page in pages:
            if any(not stored.test_details for stored in self._matching(page)):
                raise InputError(f"{page.task.id} is unscored in {self.path}; store another result")

    def _matching(self, page: Page) -> list[_StoredPage]:
        """A page that has moved, as to another port, answers to all results for its task."""
        of_task = [one for one in self._pages if one.task_name == f"realitybench-{page.task.id}"]
        return [one for one in of_task if one.page in (page.name, page.public_name)] or of_task
