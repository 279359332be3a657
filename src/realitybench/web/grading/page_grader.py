"""Grade one page: the happy paths first, then all else that they make possible."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeVar

from realitybench.core.types import Check, Grade
from realitybench.web.browser.chromium import Chromium
from realitybench.web.browser.tab_pool import TabPool, Visited
from realitybench.web.browser.visit import Evidence, Text, Visit
from realitybench.web.grading import wording
from realitybench.web.grading.scenarios import (
    accessibility,
    happy_path,
    server_failures,
    task_defined,
)
from realitybench.web.grading.scenarios.attempt import Observation, served_values
from realitybench.web.grading.weights import weigh
from realitybench.web.submission import Site
from realitybench.web.tasks import check_plan
from realitybench.web.tasks.placeholders import with_values
from realitybench.web.tasks.schema import Failure, Journey, WebTask

T = TypeVar("T")


async def grade_page(chromium: Chromium, task: WebTask, site: Site) -> Grade:
    task, values = with_values(task, f"{task.id} {site.seed}")
    tabs, watchdog = TabPool(chromium, task, site), asyncio.create_task(chromium.watch())
    try:
        grading = _Grading(tabs, task, values)
        await _together(*map(grading.happy_path, task.journeys))
        await _together(*grading.the_rest())
    finally:
        watchdog.cancel()
        await tabs.close()
    checks = [grading.result(check) for check in grading.plan.values()]
    return weigh(checks, grading.faked, tabs.fetch_replaced)


async def _together(*jobs: Awaitable[None]) -> None:
    """All end before an error is raised, so that none is left running."""
    for result in await asyncio.gather(*jobs, return_exceptions=True):
        if isinstance(result, BaseException):
            raise result


class _Grading:
    def __init__(self, tabs: TabPool, task: WebTask, values: dict[str, str]) -> None:
        self.plan = {check.id: check for check in check_plan.plan_checks(task)}
        self.faked = False
        self._tabs, self._task, self._values = tabs, task, values
        self._working: dict[
            str, happy_path.HappyResult
        ] = {}  # the journeys that send their request
        self._found: dict[str, tuple[Observation, Evidence]] = {}

    def result(self, check: check_plan.PlannedCheck) -> Check:
        if check.id in self._found:
            found, evidence = self._found[check.id]
        else:  # a check fails if the journey that it builds on does not work
            broken = next(name for name in check.needs if name not in self._working)
            cause, evidence = self._found[f"{broken}.request"]
            journey = self._task.journey(broken).name
            found = Observation(
                False, f"{check_plan.NOT_TRIED}, as one cannot {journey}: {cause.observed}"
            )
        blocked = sorted(self._tabs.blocked.items())
        shown = {
            "category": check.category,
            "actions": evidence.actions,
            "requests": evidence.requests,
            "blocked": [url for url, _ in blocked],
            "blocked_code": [url for url, kind in blocked if kind in ("script", "stylesheet")],
        }
        expected = check_plan.expectation(check, self._task)
        return Check(check.id, found.passed, expected, found.observed, shown, evidence.screenshot)

    def _note(self, check: str, visited: Visited[T], judge: Callable[[T], Observation]) -> None:
        """A scenario that could not be played fails. A check keeps the first of its failures."""
        made, evidence = visited
        found = Observation(False, made) if isinstance(made, str) else judge(made)
        earlier = self._found.get(check)
        if not earlier or (earlier[0].passed and not found.passed):
            self._found[check] = found, evidence

    async def happy_path(self, journey: Journey) -> None:
        visited = await self._tabs.play(partial(happy_path.happy_path, journey=journey))
        self._note(f"{journey.id}.request", visited, lambda made: made.request)
        self._note(f"{journey.id}.answer", visited, lambda made: made.answer)
        if not isinstance(made := visited.result, str):
            self.faked |= made.faked
            if made.attempt.calls:
                self._working[journey.id] = made

    def the_rest(self) -> list[Awaitable[None]]:
        task = self._task
        single: dict[str, Callable[[Visit], Awaitable[Observation]]] = {
            "keyboard": accessibility.keyboard_only,
            "phone": accessibility.on_a_phone,
            **{case.id: partial(task_defined.invalid_input, case=case) for case in task.invalid},
            **{race.id: partial(task_defined.out_of_order, race=race) for race in task.races},
            **{case.id: partial(task_defined.own_scenario, case=case) for case in task.scenarios},
            **{
                f"{journey.id}.double-click": partial(happy_path.double_click, journey=journey)
                for journey in filter(check_plan.clicks_twice, task.journeys)
            },
        }
        if self._is_possible("names"):
            self._judge_names()
        return [
            *(self._other_replies(j) for j in task.journeys if self._is_possible(f"{j.id}.answer")),
            *(self._single(name, play) for name, play in single.items() if self._is_possible(name)),
        ]

    def _is_possible(self, check: str) -> bool:
        return all(name in self._working for name in self.plan[check].needs)

    async def _single(
        self, check: str, scenario: Callable[[Visit], Awaitable[Observation]]
    ) -> None:
        self._note(check, await self._tabs.play(scenario), lambda found: found)

    def _judge_names(self) -> None:
        journeys = [journey.id for journey in self._task.journeys]
        worst = max(journeys, key=lambda name: len(set(self._working[name].unnamed)))
        unnamed = list(dict.fromkeys(self._working[worst].unnamed))
        found = Observation(
            not unnamed, f"no name on {', '.join(unnamed)}" if unnamed else "each has"
        )
        self._found["names"] = found, self._found[f"{worst}.request"][1]

    async def _other_replies(self, journey: Journey) -> None:
        good = self._working[journey.id].attempt
        empty_state: list[Text] = []
        if journey.empty is not None:
            empty = await self._tabs.play(partial(happy_path.empty_reply, journey=journey))
            self._note(
                f"{journey.id}.empty", empty, lambda made: happy_path.judge_empty(made, good)
            )
            empty_state = [] if isinstance(empty.result, str) else empty.result.after

        welcome = [text for text in good.news if not wording.FAILURE.search(text.words)]
        confirmation = wording.Confirmation(
            welcome, served_values(self._task, journey, self._values)
        )
        contrast = server_failures.Contrast(good, confirmation, empty_state)
        visits: dict[str, Visited[server_failures.Failed]] = {}

        async def fail(kind: Failure) -> None:
            scenario = partial(
                server_failures.failing, journey=journey, failure=kind, contrast=contrast
            )
            visits[kind] = await self._tabs.play(scenario)

        await _together(*map(fail, check_plan.failures_of(journey)))
        for kind in check_plan.failures_of(journey):
            visited = visits[kind]
            self.faked |= not isinstance(visited.result, str) and visited.result.faked
            self._note(f"{journey.id}.{kind}", visited, lambda failed: failed.says)
            # These two must hold through every kind of failure.
            self._note(f"{journey.id}.keeps", visited, lambda failed: failed.keeps)
            self._note(f"{journey.id}.retry", visited, lambda failed: failed.retry)
