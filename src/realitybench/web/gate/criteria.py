"""What a page must do to pass the gate."""

from dataclasses import dataclass

from realitybench.core.errors import InputError
from realitybench.core.types import Grade
from realitybench.web.grading.weights import failed


@dataclass(frozen=True)
class Gate:
    strict: bool = False
    fail_under: float | None = None  # from 0 to 100

    def __post_init__(self) -> None:
        if not ((least := self.fail_under or 0) == 0 or 1 < least <= 100):
            hint = f"; for {least:.0%}, write {100 * least:g}" if 0 < least <= 1 else ""
            raise InputError(f"--fail-under is from 0 to 100{hint}")

    @property
    def is_set(self) -> bool:
        return self.strict or self.fail_under is not None

    def objections(self, grade: Grade) -> list[str]:
        if grade.unscored:
            return [f"unscored: {grade.unscored}"]
        found = ["the backend is faked"] if grade.scores["fake_backend"] and self.is_set else []
        if self.strict and failed(grade):
            found.append(f"{len(failed(grade))} of {len(grade.checks)} checks fail")
        for name in ("Demo", "Reality"):
            score = 100 * grade.scores[f"{name.lower()}_score"]
            if round(score, 6) < (self.fail_under or 0):
                found.append(f"{name} is {score:.2f}, under {self.fail_under:g}")
        return found
