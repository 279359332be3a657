"""What a page must do to pass the gate."""

from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from realitybench.core.errors import InputError, name_some, suggest
from realitybench.core.types import Check, Grade
from realitybench.web.gate.entries import Page
from realitybench.web.gate.stored_result import StoredResult
from realitybench.web.grading.weights import failed


@dataclass(frozen=True)
class Gate:
    strict: bool = False
    fail_under: float | None = None  # from 0 to 100
    required: Sequence[str] = ()
    against: StoredResult | None = None

    def __post_init__(self) -> None:
        if not ((least := self.fail_under or 0) == 0 or 1 < least <= 100):
            hint = f"; for {least:.0%}, write {100 * least:g}" if 0 < least <= 1 else ""
            raise InputError(f"--fail-under is from 0 to 100{hint}")

    @property
    def is_set(self) -> bool:
        return bool(self.strict or self.fail_under is not None or self.required or self.against)

    def check_applies(self, pages: Sequence[Page]) -> None:
        """A mistyped check or the wrong stored result would let everything through."""
        planned = (check for page in pages for check in page.plan)
        known = sorted({name for check in planned for name in _names(check.id, check.category)})
        for wanted in self.required:
            if not any(fnmatchcase(name, wanted) for name in known):
                raise InputError(f"--require: no check is {wanted!r}; {suggest(wanted, known)}")
        if self.against:
            self.against.check_covers(pages)

    def objections(self, page: Page, grade: Grade) -> list[str]:
        if grade.unscored:
            return [f"unscored: {grade.unscored}"]
        if not self.is_set:
            return []
        found = ["the backend is faked"] if grade.scores["fake_backend"] else []
        failures = failed(grade)
        harm = [f"{c.name} ({c.evidence['harm']})" for c in failures if c.evidence.get("harm")]
        found += _listed("it does harm in", harm)
        found += _listed("it fails the required", [c.name for c in failures if self._requires(c)])
        if self.against:
            passed, made = self.against.passed_by(page), {check.name for check in grade.checks}
            found += _listed("it used to pass", [c.name for c in failures if c.name in passed])
            found += _listed("its task no longer checks", [n for n in passed if n not in made])
        if self.strict and failures:
            found.append(f"{len(failures)} of {len(grade.checks)} checks fail")
        for name in ("Demo", "Reality"):
            score = 100 * grade.scores[f"{name.lower()}_score"]
            if round(score, 6) < (self.fail_under or 0):
                found.append(f"{name} is {score:.2f}, under {self.fail_under:g}")
        return found

    def _requires(self, check: Check) -> bool:
        names = _names(check.name, check.evidence["category"])
        return any(fnmatchcase(name, wanted) for name in names for wanted in self.required)


def _names(check: str, category: str) -> list[str]:
    """`add.retry` also goes by `add`, `retry` and `failure_recovery`."""
    return [check, *check.split("."), category]


def _listed(what: str, checks: Sequence[str]) -> list[str]:
    return [f"{what} {name_some(checks, 8)}"] if checks else []
