"""A page's checks, and the scores that they come to."""

from dataclasses import dataclass
from statistics import fmean
from typing import Any

from realitybench.web.browser.visit import Evidence
from realitybench.web.tasks.schema import Category

DEMO: dict[Category, float] = {"functional_correctness": 0.25, "expected_interactions": 0.15}
REALITY: dict[Category, float] = {
    "failure_recovery": 0.20,
    "state_robustness": 0.15,
    "input_robustness": 0.10,
    "accessibility": 0.07,
    "responsive_behavior": 0.05,
    "interaction_safety": 0.03,
}
_NEEDED = ("script", "stylesheet")


@dataclass(frozen=True)
class Outcome:
    id: str
    name: str
    category: Category
    passed: bool
    expected: str
    observed: str
    evidence: Evidence

    @property
    def regime(self) -> str:
        return "demo" if self.category in DEMO else "reality"


@dataclass(frozen=True)
class Report:
    task: str
    checks: list[Outcome]
    fake_backend: bool  # it claimed a success that the server never gave
    fetch_replaced: bool
    blocked: dict[str, str]  # address to kind of resource

    @property
    def categories(self) -> dict[Category, float]:
        """Only those in which the task has a check."""
        passes = {c: [o.passed for o in self.checks if o.category == c] for c in DEMO | REALITY}
        return {category: fmean(verdicts) for category, verdicts in passes.items() if verdicts}

    @property
    def demo(self) -> float:
        return self._weighted(DEMO)

    @property
    def reality(self) -> float:
        return self._weighted(REALITY)

    @property
    def overall(self) -> float:
        return round(0.4 * self.demo + 0.6 * self.reality, 10)

    @property
    def scores(self) -> dict[str, float]:
        scores = {
            "demo_score": self.demo,
            "reality_score": self.reality,
            "reality_gap": self.demo - self.reality,
            "overall_score": self.overall,
        }
        return {name: round(score, 4) for name, score in scores.items()}

    @property
    def failures(self) -> list[Outcome]:
        return [check for check in self.checks if not check.passed]

    @property
    def blocked_note(self) -> str | None:
        """What a reader must know first, since it may explain every failure."""
        needed = [url for url, kind in self.blocked.items() if kind in _NEEDED]
        if not needed or not self.failures:
            return None
        return (
            f"The page asked for {', '.join(needed[:3])}. A page can reach only its own server, so "
            "that was blocked, which may be why checks fail. Bundle it, or grade the built folder."
        )

    def as_json(self, screenshots: dict[str, str]) -> dict[str, Any]:
        """`screenshots` has each check's file."""
        categories = self.categories
        return {
            "warning": self.blocked_note,
            "task_name": f"realitybench-{self.task}",
            **self.scores,
            "fake_backend": self.fake_backend,
            "fetch_replaced": self.fetch_replaced,
            "blocked": list(self.blocked),
            "category_scores": {
                c: round(categories[c], 4) if c in categories else None for c in DEMO | REALITY
            },
            "failure_taxonomy": list(dict.fromkeys(check.category for check in self.failures)),
            "tests_passed": len(self.checks) - len(self.failures),
            "tests_total": len(self.checks),
            "test_details": [
                {
                    "id": check.id,
                    "name": check.name,
                    "category": check.category,
                    "regime": check.regime,
                    "passed": check.passed,
                    "details": check.observed,
                    "failure_type": None if check.passed else check.category,
                    "expected": check.expected,
                    "actions": check.evidence.actions,
                    "requests": check.evidence.requests,
                    "screenshot": screenshots.get(check.id),
                }
                for check in self.checks
            ],
        }

    def _weighted(self, weights: dict[Category, float]) -> float:
        present = {c: score for c, score in self.categories.items() if c in weights}
        return round(fmean(present.values(), [weights[category] for category in present]), 10)
