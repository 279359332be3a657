import pytest

from realitybench.web.grading.shared_browser import BROWSER
from realitybench.web.submission import Site
from realitybench.web.tasks.catalogue import find_task, oracle_page


@pytest.fixture(scope="package", autouse=True)
def _browser():
    yield
    BROWSER.stop()


@pytest.fixture
def grade():
    """Grades a page, or else the task's oracle with a script added."""

    def grade(task="login", page=None, script="", quick=False):
        document = oracle_page(task).document if page is None else page
        found = find_task(task)
        if quick:  # the first journey alone, with a 500 and a dropped connection
            journey = found.journeys[0].model_copy(
                update={"failures": "some", "double_click": False}
            )
            found = found.model_copy(
                update={"journeys": [journey], "invalid": [], "scenarios": [], "races": []}
            )
        return BROWSER.grade(found, Site(f"{document}<script>{script}</script>"))

    return grade
