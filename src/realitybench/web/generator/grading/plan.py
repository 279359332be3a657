"""The checks that an app has, whatever the page."""

from typing import NamedTuple

from realitybench.web.generator.app import WebApp
from realitybench.web.generator.feature import AppFeature, ScriptedScenario

DEMO, REALITY = "functional_correctness", "state_robustness"  # the gate's names for the two
SCHEDULES = "schedules"

# A sentence of the ticket, and an oracle's fault that breaks it in any schedule.
_INVARIANTS = (
    ("true", "oldest-first"),
    ("honest", "says-saved-at-once"),
    ("once", "sends-twice"),
    ("typed", "wipes-drafts"),
    ("stuck", "never-sends"),
)


class AppCheck(NamedTuple):
    id: str
    name: str  # what is expected
    category: str
    sentence: str  # its key
    counterfactual: str
    scenario: tuple[type[AppFeature], ScriptedScenario] | None = None  # or else it is a schedule

    @property
    def group(self) -> str:
        return self.id.partition(".")[0]


def plan_app_checks(app: WebApp) -> list[AppCheck]:
    """The demo's come first. An app has as many schedules as its level."""
    scripted = [
        AppCheck(
            f"{kind.name}.{name.replace('_', '-')}",
            part.title,
            DEMO if part.is_demo else REALITY,
            part.sentence,
            part.counterfactual,
            (kind, part),
        )
        for kind in app.kinds
        for name, part in vars(kind).items()
        if isinstance(part, ScriptedScenario) and app.has(*part.needs)
    ]
    title = "All holds through mix {} of actions, faults and other people's changes"
    schedules = [
        AppCheck(f"{SCHEDULES}.{number}", title.format(number), REALITY, *invariant)
        for number, invariant in enumerate(_INVARIANTS[: app.level], 1)
    ]
    return [*sorted(scripted, key=lambda check: check.category != DEMO), *schedules]
