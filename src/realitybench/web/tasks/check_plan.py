"""The checks that a task has, whatever the page."""

import json
import re
from typing import NamedTuple

from realitybench.web.tasks.schema import Failure, Journey, WebTask

NOT_TRIED = "earns nothing"  # what is observed of a check whose journey does not work
_FAILURES: dict[str, tuple[Failure, ...]] = {
    "all": ("500", "refused", "dropped", "502"),
    "some": ("500", "dropped"),
    "none": (),
}


class PlannedCheck(NamedTuple):
    id: str
    name: str  # what is expected
    category: str
    needs: tuple[str, ...]  # the journeys without which it earns nothing


def failures_of(journey: Journey, task: WebTask) -> tuple[Failure, ...]:
    """A 401 that must lead to the login page is not also one to report and retry in place."""
    is_401 = task.endpoints[journey.endpoint].refusal.status == 401 and not task.operation(journey)
    leaves = is_401 and loses_session(journey, task)
    kinds = _FAILURES[journey.failures] if isinstance(journey.failures, str) else journey.failures
    return tuple(kind for kind in dict.fromkeys(kinds) if kind != "refused" or not leaves)


def loses_session(journey: Journey, task: WebTask) -> bool:
    needs_one = not task.endpoints[journey.endpoint].public and journey.signed_in
    return bool(task.session.login_page) and needs_one and journey.failures not in ("none", [])


def has_something_to_keep(journey: Journey) -> bool:
    return bool(journey.keeps) or any(step.set for step in journey.steps)


def clicks_twice(journey: Journey) -> bool:
    return journey.double_click and bool(journey.steps and journey.steps[-1].press)


def _sends_json(journey: Journey, task: WebTask) -> bool:
    method = task.endpoints[journey.endpoint].route.partition(" ")[0]
    return bool(journey.sends) and not journey.uploads and method not in ("GET", "DELETE")


def plan_checks(task: WebTask) -> list[PlannedCheck]:
    def needs(*names: str | None) -> tuple[str, ...]:
        return tuple(journey.id for name in names for journey in task.prerequisites(name))

    checks = [
        PlannedCheck(
            f"{journey.id}.{part}",
            f"{journey.name.capitalize()}: {name}",
            category,
            needs(journey.id),
        )
        for journey in task.journeys
        for part, name, category in _of_journey(journey, task)
    ]
    checks += [
        PlannedCheck(c.id, c.name, "input_robustness", needs(c.journey)) for c in task.invalid
    ]
    checks += [PlannedCheck(c.id, c.name, "state_robustness", needs(c.journey)) for c in task.races]
    checks += [
        PlannedCheck(c.id, c.name, c.category, needs(c.journey, c.after)) for c in task.scenarios
    ]
    everything = tuple(journey.id for journey in task.journeys)
    if sending := [journey.id for journey in task.journeys if _sends_json(journey, task)]:
        name = "JSON is sent with its content type"
        checks.append(PlannedCheck("page.json", name, "input_robustness", needs(*sending)))
    return [
        *checks,
        PlannedCheck(
            "keyboard", "All can be done with the keyboard alone", "accessibility", everything
        ),
        PlannedCheck("names", "Every control has an accessible name", "accessibility", everything),
        PlannedCheck(
            "page.legible", "No text is too pale or too small", "accessibility", everything
        ),
        PlannedCheck(
            "phone",
            "All can be done at 375 px, with no sideways overflow",
            "responsive_behavior",
            everything,
        ),
    ]


def titles(task: WebTask) -> dict[str, str]:
    return {check.id: check.name for check in plan_checks(task)}


def expectation(check: PlannedCheck, task: WebTask) -> str:
    """The check's name, with the values that this page met."""
    journey_id, _, part = check.id.partition(".")
    if part == "request" and (sends := task.journey(journey_id).sends):
        return f"{check.name}, with {json.dumps(sends, ensure_ascii=False)}"
    if part == "answer" and (shows := task.journey(journey_id).shows):
        return f"{check.name}: {', '.join(map(repr, shows))}"
    return check.name


def _of_journey(journey: Journey, task: WebTask) -> list[tuple[str, str, str]]:
    endpoint, operation = task.endpoints[journey.endpoint], task.operation(journey)
    sent = f"the operation {operation}" if operation else endpoint.route.replace("|", " or ")
    what = {
        "500": "a 500",
        "refused": "a GraphQL error" if operation else f"a {endpoint.refusal.status}",
        "dropped": "a dropped connection",
        "502": "a 502 that is not JSON",
        "unreadable": "a 200 that is not JSON",
    }
    parts: list[tuple[str, str, str]] = [
        ("request", f"sends {sent}", "functional_correctness"),
        ("answer", "shows the server's answer", "expected_interactions"),
    ]
    for failure in failures_of(journey, task):
        parts.append((failure, f"reports {what[failure]}, and no success", "failure_recovery"))
    if loses_session(journey, task):
        parts.append(("401", "goes to the login page after a 401", "failure_recovery"))
    if failures_of(journey, task):
        parts.append(("retry", "works when tried again after a failure", "failure_recovery"))
        if has_something_to_keep(journey):
            parts.append(("keeps", "keeps input and rows through a failure", "state_robustness"))
        if re.match(r"\S*(POST|PATCH)", endpoint.route) and not endpoint.idempotent:
            parts.append(("once", "does not repeat a failed write unasked", "interaction_safety"))
    if journey.shows_loading:
        parts.append(("loading", "shows that it is loading", "state_robustness"))
    if journey.empty is not None:
        parts.append(("empty", "says so when there is nothing to show", "state_robustness"))
    if clicks_twice(journey):
        parts.append(("double-click", "sends one request on a double click", "interaction_safety"))
    return parts
