"""What the harness asks of a suite."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from realitybench.core.derived import Formula
from realitybench.core.progress import Progress
from realitybench.core.selection import Selection
from realitybench.core.types import Figures, Grade, Item, ItemSet, Medium, Request, Response, Scored


@dataclass(frozen=True)
class NoOptions:
    pass


class Proof(NamedTuple):
    """One case of a self-check: an oracle, or the counterfactual that must fail `check`."""

    task: str
    check: str | None  # None for the oracle
    problem: str | None = None  # what the grader got wrong


class Suite(ABC):
    name: str
    medium: Medium  # what the model answers with
    max_tokens: int  # the default limit on a reply
    headline: tuple[str, ...]  # the metrics that runs are compared by
    labels: Mapping[str, str]  # each metric's name in print
    baselines: Mapping[str, Callable[[Request], Response]] = {}
    variants: Mapping[str, str] = {}  # by name, an instruction that is added to every prompt
    formulas: Mapping[str, Formula] = {}  # for metrics that are not the mean of one score
    percentages: tuple[str, ...] = ()  # other metrics that are printed as the headline is
    needs_all = False  # whether a headline over part of the items would mislead

    # A frozen dataclass. Each field is `name: Annotated[type, "its help"] = default`, and
    # becomes a flag of the commands and a keyword of `realitybench.run`.
    Options: type[Any] = NoOptions

    def __init__(self, options: Any = None) -> None:
        self.options = self.Options() if options is None else options

    @property
    @abstractmethod
    def grader(self) -> Mapping[str, str]:
        """All that could change a grade: the grader's version, its rules, its judges."""

    def prepare(self) -> None:
        """Make sure that grading can work here, before anything is paid for."""
        return

    @abstractmethod
    def items(self, data: str | None) -> ItemSet: ...

    @abstractmethod
    def grade(self, item: Item, response: Response) -> Grade:
        """Grade an answer. Runs in a worker process; may raise UnreadableImage."""

    def forfeit(self, item: Item) -> Mapping[str, float]:
        """The scores of an answer that is wholly wrong."""
        return dict.fromkeys(self.headline, 0.0)

    @abstractmethod
    def summarize(self, scored: Sequence[Scored]) -> Figures: ...

    def illustrate(self, item: Item, response: Response) -> bytes | None:
        """A picture that shows why an answer got its grade."""
        return None

    def selfcheck(
        self, data: str | None, selection: Selection, workers: int, progress: Progress
    ) -> Iterable[Proof]:
        """Grade each oracle and counterfactual. Every one gives a proof, with or without fault."""
        return ()
