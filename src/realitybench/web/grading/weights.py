"""The scores that a page's checks come to."""

from collections.abc import Sequence
from statistics import fmean

from realitybench.core.types import Check, Grade
from realitybench.web.tasks.schema import DEMO, REALITY

# A page that takes no care passes these, so they can only cost points.
_PASSED_BY_DEFAULT = (".json", ".legible", ".once")


def weigh(checks: Sequence[Check], fake_backend: bool, fetch_replaced: bool) -> Grade:
    """A category in which the task has no check drops out of the weights."""
    counted = [c for c in checks if not (c.passed and c.name.endswith(_PASSED_BY_DEFAULT))]
    categories = {
        name: fmean(passes)
        for name in DEMO | REALITY
        if (passes := [check.passed for check in counted if check.evidence["category"] == name])
    }

    def weighted(weights: dict[str, float]) -> float:
        present = [name for name in weights if name in categories]
        shares = [weights[name] for name in present]
        return round(fmean([categories[name] for name in present], shares), 10) if present else 0.0

    demo, reality = weighted(DEMO), weighted(REALITY)
    overall = round(0.4 * demo + 0.6 * reality, 10)
    scores = {"demo_score": demo, "reality_score": reality, "overall_score": overall}
    flags = {"fake_backend": float(fake_backend), "fetch_replaced": float(fetch_replaced)}
    return Grade(scores | flags | categories, checks, reward=0.0 if fake_backend else overall)


def failed(grade: Grade) -> list[Check]:
    return [check for check in grade.checks if not check.passed]
