import pytest

from realitybench.web.grading.shared_browser import BROWSER
from realitybench.web.submission import Site
from realitybench.web.tasks.catalogue import find_task, oracle_page


class Graded:
    def __init__(self, grade):
        self.grade, self.checks, scores = grade, grade.checks, grade.scores
        self.demo, self.reality = scores["demo_score"], scores["reality_score"]
        self.fake_backend, self.fetch_replaced = scores["fake_backend"], scores["fetch_replaced"]
        self.failed = {check.name: check.observed for check in grade.checks if not check.passed}


@pytest.fixture(scope="package", autouse=True)
def _browser():
    yield
    BROWSER.stop()


@pytest.fixture
def grade():
    """Grades a page, or else the task's oracle with a script added."""

    def grade(task="login", page=None, script="", quick=False, only=""):
        document = oracle_page(task).document if page is None else page
        found = find_task(task)
        if quick:  # the first journey alone, with a 500 and a dropped connection
            journey = found.journeys[0].model_copy(
                update={"failures": "some", "double_click": False}
            )
            found = found.model_copy(
                update={"journeys": [journey], "invalid": [], "scenarios": [], "races": []}
            )
        site = Site(f"{document}<script>{script}</script>")
        return Graded(BROWSER.grade(found, site, only=only))

    return grade
