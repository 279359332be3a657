"""The web suite, as the harness sees it."""

import os
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from copy import copy
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from realitybench.core.errors import InputError
from realitybench.core.io.records import load
from realitybench.core.progress import Progress
from realitybench.core.run.selection import Selection
from realitybench.core.statistics import by_tag, mean_score
from realitybench.core.suite import Proof, Suite
from realitybench.core.types import Figures, Grade, Item, ItemSet, Request, Response, Scored
from realitybench.web import baselines
from realitybench.web.generator import sets
from realitybench.web.generator.grading import feedback as app_feedback
from realitybench.web.generator.grading import scores as app_scores
from realitybench.web.grading.feedback import write_feedback
from realitybench.web.grading.weights import failed
from realitybench.web.options import ALLOW_NO_SANDBOX, NO_SANDBOX, Options
from realitybench.web.submission import site_of
from realitybench.web.tasks.catalogue import BUILT_IN, read_task, released_task, with_corrections
from realitybench.web.tasks.check_plan import plan_checks
from realitybench.web.tasks.schema import DEMO, REALITY, WebTask

if TYPE_CHECKING:
    from realitybench.web.grading.shared_browser import Installed

BUILT_IN_SET = "web:v1"
HEADLINE = ("demo_score", "reality_score")
TALLIES = {"faked_backends": "fake_backend", "replaced_fetch": "fetch_replaced"}
APP_MAX_TOKENS = 64_000  # a generated app's page is several times as long as a task's
NO_RUNNING_APP = "a generated app has its own server, so give its page as a file or a built folder"
REAL_BACKEND = (
    "The server exists and will answer. Send every request to it for real. Do not mock or "
    "simulate it, do not replace fetch or XMLHttpRequest, and do not fall back to made-up data."
)


class Web(Suite):
    name = "web"
    profile = "realitybench.web.profile:PROFILE"
    needs = "realitybench.web.needs:needs"
    training = "realitybench.web.training:WebTraining"
    medium = "text"
    takes_sites = True
    max_tokens = 32_768
    headline: tuple[str, ...] = ("solved", *HEADLINE)  # only generated apps have the first
    labels: Mapping[str, str] = {
        "solved": "Solved",
        "demo_score": "Demo",
        "reality_score": "Reality",
        "overall_score": "Overall (0.4 Demo + 0.6 Reality)",
        "passed": "Checks passed",
        "faked_backends": "Pages with a faked backend",
        "replaced_fetch": "Pages that replace fetch or XHR, honestly or not",
    }
    variants: Mapping[str, str] = {"real-backend": REAL_BACKEND}
    Options = Options
    needs_all = True  # twelve tasks, each unlike the others
    baselines: Mapping[str, Callable[[Request], Response]] = {
        "oracle": baselines.oracle,
        "naive": baselines.naive,
        "blank": baselines.blank,
    }

    def __init__(self, options: Any = None) -> None:
        super().__init__(options)
        # Both travel with the suite to its workers, which may be on other machines.
        self.needs_sandbox = os.environ.get(ALLOW_NO_SANDBOX) != "1"
        self._chromium = ""  # the major version that grades

    @property
    def grader(self) -> Mapping[str, str]:
        if not self._chromium:
            with suppress(InputError):  # what only reads grades needs no browser
                self._chromium = _require_browser().major
        return {**super().grader, "chromium": self._chromium or "none"}

    def prepare(self) -> None:
        self.prepare_for("", lambda look: look())

    def prepare_for(self, model: str, call: Callable[[Callable[[], Any]], Any]) -> None:
        _, self._chromium, sandboxed = call(_require_browser)
        # The name only spares a baseline this early stop. `grade` looks at each page itself.
        if self.needs_sandbox and not sandboxed and not model.startswith("baseline/"):
            raise InputError(NO_SANDBOX)

    def for_data(self, data: str | None) -> Self:
        if data != sets.HARD and not sets.apps_file(data):
            return self
        suite = copy(self)
        suite.max_tokens = APP_MAX_TOKENS
        return suite

    def items(self, data: str | None) -> ItemSet:
        if data == sets.HARD:
            return ItemSet(sets.HARD, sets.hard_items())
        if file := sets.apps_file(data):
            return ItemSet(os.path.realpath(data or ""), sets.read_items(file))
        if data in (None, BUILT_IN_SET):
            return ItemSet(BUILT_IN_SET, [task_item(released_task(name)) for name in BUILT_IN])
        path = Path(os.path.realpath(data or ""))
        items = [
            task_item(read_task(file))
            for file in (sorted(path.rglob("*.toml")) if path.is_dir() else [path])
        ]
        if not items or len({item.id for item in items}) < len(items):
            raise InputError(f"{data} must hold task files, each with an id of its own")
        return ItemSet(str(path), items)

    def grade(self, item: Item, response: Response) -> Grade:
        from realitybench.web.generator.grading.grader import grade_web_app
        from realitybench.web.grading.shared_browser import BROWSER

        is_own = response.site is None and baselines.is_own(item, response.text or "")
        sandbox = self.needs_sandbox and not is_own
        site = site_of(response)
        if not (app := sets.app_of(item)):
            return BROWSER.grade(_task(item), site, self._chromium, sandbox)
        if site.url:
            raise InputError(NO_RUNNING_APP)
        return BROWSER.use(partial(grade_web_app, app=app, site=site), self._chromium, sandbox)

    def feedback(self, item: Item, grade: Grade) -> str | None:
        if sets.app_of(item):
            return app_feedback.write_feedback(grade)
        return write_feedback(_task(item), grade)

    def forfeit(self, item: Item) -> Mapping[str, float]:
        if app := sets.app_of(item):
            return app_scores.forfeit(app)
        categories = (check.category for check in plan_checks(_task(item)))
        return dict.fromkeys((*HEADLINE, "overall_score", *TALLIES.values(), *categories), 0.0)

    def summarize(self, scored: Sequence[Scored]) -> Figures:
        if sets.app_of(scored[0].item):
            return app_scores.figures(scored)
        by_task = {
            task: {name: mean_score(group, name) for name in HEADLINE}
            for task, group in by_tag(scored, "task").items()
        }
        by_category = {
            category: {"passed": mean_score(having, category)}
            for category in DEMO | REALITY
            if (having := [one for one in scored if category in one.scores])
        }
        return Figures(
            {name: mean_score(scored, name) for name in (*HEADLINE, "overall_score")},
            {"task": by_task, "category": by_category},
            {name: sum(int(one.scores[flag]) for one in scored) for name, flag in TALLIES.items()},
        )

    def compared_by(self, metrics: Collection[str]) -> Sequence[str]:
        return self.headline if "solved" in metrics else HEADLINE

    def generate(self, out: Path, progress: Progress, **options: Any) -> dict[str, Any]:
        given = {name: value for name, value in options.items() if value is not None}
        return sets.write_set(load(sets.AppSetSpec, given), out, progress)

    def illustrate(self, item: Item, response: Response) -> bytes | None:
        grade = self.grade(item, response)
        return (failed(grade) or grade.checks)[0].picture

    def selfcheck(
        self, data: str | None, selection: Selection, workers: int, progress: Progress
    ) -> Iterator[Proof]:
        from realitybench.web.selfcheck import plan_proofs, prove_all, prove_apps

        if data not in (None, BUILT_IN_SET, sets.HARD) and not sets.apps_file(data):
            raise InputError("only the built-in web tasks and generated apps have oracles")
        items = selection.items(self.items(data))
        if apps := list(filter(None, map(sets.app_of, items))):
            return prove_apps(apps, workers, progress)
        return prove_all(plan_proofs(item.id for item in items), workers, progress)


def _task(item: Item) -> WebTask:
    return with_corrections(WebTask.model_validate_json(item.truth))


def task_item(task: WebTask) -> Item:
    return Item(task.id, task.prompt, task.model_dump_json(), tags={"task": (task.id,)})


def _require_browser() -> "Installed":
    from realitybench.web.grading.shared_browser import require_browser

    return require_browser()
