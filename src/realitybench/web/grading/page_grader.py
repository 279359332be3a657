"""Grade one page: the happy paths first, then all else that they make possible."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from realitybench.core.types import Check, Grade
from realitybench.web.browser.chromium import Chromium
from realitybench.web.browser.tab_pool import TabPool, Visited
from realitybench.web.browser.visit import Evidence, Text, Visit
from realitybench.web.grading import wording
from realitybench.web.grading.scenarios import (
    accessibility,
    happy_path,
    server_failures,
    session,
    task_defined,
)
from realitybench.web.grading.scenarios.attempt import (
    FAKED,
    FALSE_SUCCESS,
    Observation,
    served_values,
)
from realitybench.web.grading.weights import weigh
from realitybench.web.submission import Site
from realitybench.web.tasks.check_plan import (
    NOT_TRIED,
    PlannedCheck,
    clicks_twice,
    expectation,
    failures_of,
    loses_session,
    plan_checks,
)
from realitybench.web.tasks.placeholders import with_values
from realitybench.web.tasks.schema import DEMO, Failure, Journey, WebTask


async def grade_page(chromium: Chromium, task: WebTask, site: Site, only: str = "") -> Grade:
    """With `only`, the grade is of that check and the happy paths under it, without pictures."""
    task, values = with_values(task, f"{task.id} {site.seed}")
    tabs = TabPool(chromium, task, site)
    tabs.takes_screenshots = not only
    return await grade_in(tabs, chromium, task, values, only)


async def grade_in(
    tabs: TabPool, chromium: Chromium, task: WebTask, values: dict[str, str], only: str = ""
) -> Grade:
    watchdog = asyncio.create_task(chromium.watch())
    try:
        await tabs.start()
        grading = _Grading(tabs, task, values, only)
        journeys = (journey for journey in task.journeys if f"{journey.id}.request" in grading.plan)
        await _together(*map(grading.happy_path, journeys))
        await grading.look_for_own_records()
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
    def __init__(self, tabs: TabPool, task: WebTask, values: dict[str, str], only: str) -> None:
        self.plan = plan = {check.id: check for check in plan_checks(task)}
        if only:
            under = [f"{j}.{part}" for j in plan[only].needs for part in ("request", "answer")]
            self.plan = {name: plan[name] for name in (*under, only)}
        self.faked = False
        self._tabs, self._task, self._values = tabs, task, values
        self._sent: dict[str, happy_path.HappyResult] = {}  # the journeys that send their request
        self._found: dict[str, tuple[Observation, Evidence]] = {}

    def result(self, check: PlannedCheck) -> Check:
        found, evidence = self._found.get(check.id) or (None, None)
        # Or a page that always reports an error would pass every check on failures.
        broken = [name for name in check.needs if not self._works(name, check)]
        if not found or not evidence or (found.passed and broken):
            causes = (self._found[f"{broken[0]}.{part}"] for part in ("request", "answer"))
            cause, evidence = next(cause for cause in causes if not cause[0].passed)
            journey = self._task.journey(broken[0]).name
            found = Observation(False, f"{NOT_TRIED}, as one cannot {journey}: {cause.observed}")
        blocked = sorted(self._tabs.blocked.items())
        shown = {
            "category": check.category,
            "actions": evidence.actions,
            "requests": evidence.requests,
            "script_errors": evidence.errors,
            "blocked": [url for url, _ in blocked],
            "blocked_code": [url for url, kind in blocked if kind in ("script", "stylesheet")],
            **({"harm": found.harm} if found.harm else {}),
        }
        picture = evidence.screenshot
        if found.passed and not picture:
            picture = self._found[f"{check.needs[-1]}.request"][1].screenshot
        expected = expectation(check, self._task)
        return Check(check.id, found.passed, expected, found.observed, shown, picture)

    def _works(self, journey: str, check: PlannedCheck) -> bool:
        return journey in self._sent and (check.category in DEMO or self._sent[journey].works)

    def _note(self, check: str, found: Observation | str, evidence: Evidence) -> None:
        """A scenario that could not be played fails. A check keeps the first of its failures."""
        found = Observation(False, found) if isinstance(found, str) else found
        self.faked |= found.harm in (FAKED, FALSE_SUCCESS)
        earlier = self._found.get(check)
        if not earlier or (earlier[0].passed and not found.passed):
            self._found[check] = found, evidence

    def _note_parts(
        self,
        journey: Journey,
        visited: Visited[happy_path.HappyResult] | Visited[server_failures.Failed],
        *parts: str,
    ) -> None:
        """`parts` are the checks that fail if the scenario could not be played."""
        made, evidence = visited.result, visited.evidence
        checks = dict.fromkeys(parts, made) if isinstance(made, str) else made.checks
        for part, found in checks.items():
            self._note(f"{journey.id}.{part}", found, evidence)

    async def happy_path(self, journey: Journey) -> None:
        scenario = partial(happy_path.happy_path, journey=journey)
        visited = await self._tabs.play(scenario, screenshots=True)
        self._note_parts(journey, visited, "request", "answer")
        if not isinstance(made := visited.result, str) and made.attempt.calls:
            self._sent[journey.id] = made

    async def look_for_own_records(self) -> None:
        first = self._task.journeys[0]
        may_have_some = not first.steps or len(self._task.journeys) > 1
        was_tried = f"{first.id}.request" in self._found
        if may_have_some and was_tried and not self._sent and not self.faked:
            found, evidence = await self._tabs.play(happy_path.own_records, screenshots=True)
            if not isinstance(found, str) and not found.passed:
                del self._found[f"{first.id}.request"]
                self._note(f"{first.id}.request", found, evidence)

    def the_rest(self) -> list[Awaitable[None]]:
        task = self._task
        single: dict[str, Callable[[Visit], Awaitable[Observation]]] = {
            "phone": accessibility.on_a_phone,
            **{case.id: partial(task_defined.invalid_input, case=case) for case in task.invalid},
            **{race.id: partial(task_defined.out_of_order, race=race) for race in task.races},
            **{case.id: partial(task_defined.own_scenario, case=case) for case in task.scenarios},
            **{
                f"{journey.id}.double-click": partial(happy_path.double_click, journey=journey)
                for journey in filter(clicks_twice, task.journeys)
            },
            **{
                f"{journey.id}.401": partial(session.session_ends, journey=journey)
                for journey in task.journeys
                if loses_session(journey, task)
            },
        }
        self._judge_happy_paths()
        return [
            *([self._keyboard()] if self._is_possible("keyboard") else []),
            *(self._other_replies(j) for j in task.journeys if self._is_possible(f"{j.id}.answer")),
            *(self._single(name, play) for name, play in single.items() if self._is_possible(name)),
        ]

    def _is_possible(self, check: str) -> bool:
        return check in self.plan and all(name in self._sent for name in self.plan[check].needs)

    async def _single(
        self, check: str, scenario: Callable[[Visit], Awaitable[Observation]]
    ) -> None:
        self._note(check, *await self._tabs.play(scenario, frames=self._hovers(check)))

    def _hovers(self, check: str) -> bool:
        """The mouse moves to a row before a press in it, and a move takes a frame."""
        journeys = map(self._task.journey, self.plan[check].needs)
        return any(step.near for journey in journeys for step in journey.steps)

    async def _keyboard(self) -> None:
        play = partial(self._tabs.play, frames=True)  # a frame gives and takes away the focus
        self._note("keyboard", *await play(accessibility.keyboard_only))
        for case in task_defined.with_other_controls(self._task):
            if not self._found["keyboard"][0].passed:
                return
            found, evidence = await play(partial(task_defined.by_keyboard, case=case))
            if isinstance(found, str) or not found.passed:
                by_mouse, _ = await self._tabs.play(partial(task_defined.own_scenario, case=case))
                if not isinstance(by_mouse, str) and by_mouse.passed:  # or its own check counts it
                    self._note("keyboard", found, evidence)

    def _judge_happy_paths(self) -> None:
        """For the checks that need no visit of their own."""
        for journey in (journey for journey in self._task.journeys if journey.id in self._sent):
            made, evidence = self._sent[journey.id], self._found[f"{journey.id}.request"][1]
            untyped = [
                f"{call.label} has {call.headers.get('content-type', 'none')}"
                for call in made.attempt.calls
                if call.typed and call.fields and "json" not in call.headers.get("content-type", "")
            ]
            for check, faults, passing in (
                ("names", [f"no name on {tag}" for tag in made.unnamed], "each has"),
                ("page.legible", made.faint, "all can be read"),
                ("page.json", untyped, "it is"),
            ):
                if self._is_possible(check):
                    observed = "; ".join(list(dict.fromkeys(faults))[:5]) or passing
                    self._note(check, Observation(not faults, observed), evidence)

    async def _other_replies(self, journey: Journey) -> None:
        good = self._sent[journey.id].attempt
        kinds = failures_of(journey, self._task)
        if not any(f"{journey.id}.{part}" in self.plan for part in ("keeps", "retry", "once")):
            kinds = tuple(kind for kind in kinds if f"{journey.id}.{kind}" in self.plan)
        empty_state: list[Text] = []
        if journey.empty is not None and (kinds or f"{journey.id}.empty" in self.plan):
            scenario = partial(happy_path.empty_reply, journey=journey, good=good)
            empty, evidence = await self._tabs.play(scenario)
            self._note(
                f"{journey.id}.empty", empty if isinstance(empty, str) else empty.check, evidence
            )
            empty_state = [] if isinstance(empty, str) else empty.texts

        welcome = [text for text in good.news if not wording.is_failure(text)]
        served = served_values(self._task, journey, self._values)
        contrast = server_failures.Contrast(
            good, wording.Confirmation(welcome, served), empty_state
        )
        hovers = self._hovers(f"{journey.id}.answer")
        visits: dict[str, Visited[server_failures.Failed]] = {}

        async def fail(kind: Failure) -> None:
            scenario = partial(
                server_failures.failing, journey=journey, failure=kind, contrast=contrast
            )
            visits[kind] = await self._tabs.play(scenario, frames=hovers)

        await _together(*map(fail, kinds))
        for kind in kinds:  # the last three must hold through every kind of failure
            self._note_parts(journey, visits[kind], kind, "keeps", "retry", "once")
