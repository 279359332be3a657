"""The scores that an app's checks come to, and the figures of a run."""

from collections.abc import Sequence
from statistics import fmean

from realitybench.core.statistics import by_tag, mean_score
from realitybench.core.types import Check, Estimate, Figures, Grade, Scored
from realitybench.web.generator.app import WebApp
from realitybench.web.generator.grading.plan import DEMO, REALITY, SCHEDULES

HEADLINE = ("solved", "demo_score", "reality_score")
SOLVING = 0.2  # of the reward; the rest is the overall score

_OF_GROUP = "checks_of_"


def weigh(checks: Sequence[Check], fake_backend: bool) -> Grade:
    def share(category: str) -> float:
        return fmean(c.passed for c in checks if c.evidence["category"] == category)

    groups: dict[str, list[bool]] = {}
    for check in checks:
        groups.setdefault(_OF_GROUP + check.name.partition(".")[0], []).append(check.passed)
    solved, overall = all(c.passed for c in checks), 0.4 * share(DEMO) + 0.6 * share(REALITY)
    scores = {
        **dict(zip(HEADLINE, (float(solved), share(DEMO), share(REALITY)), strict=True)),
        "overall_score": overall,
        "fake_backend": float(fake_backend),
        "fetch_replaced": 0.0,
        **{group: fmean(passes) for group, passes in groups.items()},
    }
    reward = 0.0 if fake_backend else (1 - SOLVING) * overall + SOLVING * solved
    return Grade({k: round(v, 10) for k, v in scores.items()}, checks, reward=round(reward, 10))


def forfeit(app: WebApp) -> dict[str, float]:
    groups = (_OF_GROUP + name for name in (*(kind.name for kind in app.kinds), SCHEDULES))
    return dict.fromkeys((*HEADLINE, "overall_score", "fake_backend", *groups), 0.0)


def figures(scored: Sequence[Scored]) -> Figures:
    def means(group: Sequence[Scored], *more: str) -> dict[str, Estimate]:
        return {name: mean_score(group, name) for name in (*HEADLINE, *more)}

    groups = {"basics": scored, **by_tag(scored, "feature"), SCHEDULES: scored}
    return Figures(
        means(scored, "overall_score"),
        {
            "level": {level: means(group) for level, group in by_tag(scored, "level").items()},
            "feature": {
                name: {
                    "passed": mean_score(group, _OF_GROUP + name),
                    "solved": mean_score(group, "solved"),
                }
                for name, group in groups.items()
            },
        },
        {"faked_backends": sum(int(one.scores["fake_backend"]) for one in scored)},
    )
