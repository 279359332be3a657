"""How often a judge was found to be wrong: calibration.json, and the words for it."""

from collections.abc import Iterable
from pathlib import Path

from pydantic import BaseModel, NonNegativeInt

from realitybench.core.statistics import wilson
from realitybench.core.types import Estimate
from realitybench.imagegen.stored import StoredJson

FILE = "calibration.json"
DEFAULT_FOLDER = Path("calibrations", "imagegen")  # where runs look without being told


class ConfusionCounts(BaseModel):
    """Images, by their truth and the judge's verdict."""

    true_passes: NonNegativeInt = 0
    false_passes: NonNegativeInt = 0
    true_fails: NonNegativeInt = 0
    false_fails: NonNegativeInt = 0
    undecided: NonNegativeInt = 0  # it replied, but with no verdict
    unanswered: NonNegativeInt = 0  # it was down, or not reached

    @classmethod
    def total(cls, tallies: Iterable["ConfusionCounts"]) -> "ConfusionCounts":
        parts = list(tallies)
        return cls(**{name: sum(getattr(t, name) for t in parts) for name in cls.model_fields})

    @property
    def decided(self) -> int:
        return self.true_passes + self.false_passes + self.true_fails + self.false_fails

    @property
    def false_pass(self) -> Estimate | None:
        """Of the decided images that should fail, the share that it passed."""
        return _rate(self.false_passes, self.false_passes + self.true_fails)

    @property
    def false_fail(self) -> Estimate | None:
        return _rate(self.false_fails, self.false_fails + self.true_passes)

    @property
    def error(self) -> float | None:
        """The mean of both rates, which is 0.5 for any judge that does not look."""
        passes, fails = self.false_pass, self.false_fail
        return (passes.value + fails.value) / 2 if passes and fails else None

    @property
    def may_be_guessing(self) -> bool:
        """Whether the intervals allow that it passes wrong images as often as right ones."""
        passes, fails = self.false_pass, self.false_fail
        return bool(passes and fails and passes.high + fails.high >= 1)


class JudgeErrors(BaseModel):
    model: str
    truth: str  # what it was measured on
    categories: dict[str, ConfusionCounts]

    @property
    def overall(self) -> ConfusionCounts:
        return ConfusionCounts.total(self.categories.values())

    def in_words(self, used_for: Iterable[str]) -> str:
        whole = self.overall
        sentences = [
            f"Its measured error, on {self.truth}: false passes {shown(whole.false_pass)}, "
            f"false fails {shown(whole.false_fail)}, {whole.undecided:,} undecided."
        ]
        unmeasured = []
        for category in used_for:
            if (tally := self.categories.get(category)) and tally.decided:
                sentences.append(
                    f"In {category}: false passes {_count(tally.false_pass)}, "
                    f"false fails {_count(tally.false_fail)}."
                )
            else:
                unmeasured.append(category)
        if unmeasured:
            sentences.append(f"Not measured in {', '.join(unmeasured)}.")
        return " ".join(sentences)


class Calibration(StoredJson):
    judges: dict[str, JudgeErrors]  # by `JudgeSetup.key`

    @classmethod
    def find(cls, path: Path | None) -> "Calibration":
        """`path` is the file or its folder. The default need not exist."""
        if path is None and not (DEFAULT_FOLDER / FILE).is_file():
            return cls(judges={})
        path = path or DEFAULT_FOLDER
        return cls.read(path / FILE if path.is_dir() else path, "a calibration")


def shown(rate: Estimate | None) -> str:
    if not rate:
        return "unknown"
    return f"{rate.value:.0%} ({_count(rate)}; {rate.low:.0%} to {rate.high:.0%})"


def _count(rate: Estimate | None) -> str:
    return f"{round(rate.value * rate.n):,} of {rate.n:,}" if rate else "unknown"


def _rate(wrong: int, n: int) -> Estimate | None:
    return Estimate(wrong / n, *wilson(wrong / n, n), n) if n else None
