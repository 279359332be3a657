"""What the harness asks of a suite."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from realitybench.core.errors import InputError, suggest
from realitybench.core.formulas import Formula
from realitybench.core.io.digests import code_sha256
from realitybench.core.io.records import load
from realitybench.core.progress import Progress
from realitybench.core.run.selection import Selection
from realitybench.core.types import (
    Figures,
    Grade,
    Item,
    ItemSet,
    Medium,
    Model,
    Observation,
    Request,
    Response,
    Scored,
)

if TYPE_CHECKING:
    from realitybench.core.judges import Judge

Identities = Mapping[str, Mapping[str, Any]]  # each judge's `Model.identity`, by name


@dataclass(frozen=True)
class NoOptions:
    pass


class Proof(NamedTuple):
    """One case of a self-check: an oracle, or the counterfactual that must fail `check`."""

    task: str
    check: str | None  # None for the oracle
    problem: str | None = None  # what the grader got wrong


class Suite(ABC):
    """The base class of a suite. A subclass gives the first five attributes, `items`, `grade` and
    `summarize`.

    `profile`, `needs` and `training` are written as "module:name". Keep them in modules that the
    suite does not import, and editing them regrades nothing.
    """

    name: str  # The name of its entry point.
    medium: Medium  # What the model answers with: "text" or "image".
    max_tokens: int  # The default limit on a reply.
    headline: tuple[str, ...]  # The metrics that runs are compared by.
    labels: Mapping[str, str]  # Each metric's name in print.
    # Functions that answer as `baseline/NAME`.
    baselines: Mapping[str, Callable[[Request], Response]] = {}
    variants: Mapping[str, str] = {}  # For `--variant`: instructions to add to every prompt.
    formulas: Mapping[str, Formula] = {}  # Metrics that are not the mean of one score.
    percentages: tuple[str, ...] = ()  # Other metrics that are printed as the headline is.
    # Functions that judge as `baseline/NAME`.
    judge_baselines: Mapping[str, Callable[[Request], Response]] = {}
    no_judge = ""  # For a suite that needs judges: what to tell a user who has named none.
    takes_sites = False  # Whether `grade` reads `Response.site`, which a program may leave.
    # The metrics that `compare` must read as faults. A ranking always puts the highest first.
    lower_is_better: tuple[str, ...] = ()
    needs_all = False  # Whether a headline over part of the items would mislead.
    profile = ""  # A `core.profiles.Profile`, for reports.
    needs = ""  # A function that lists `core.needs.Need`s, for `realitybench doctor`.
    # A subclass of `core.training.Training`. Without one, `training_rows` needs `data`.
    training = ""

    # A frozen dataclass. Each field is `name: Annotated[type, "its help"] = default`, and
    # becomes a flag of the commands and a keyword of `realitybench.run`.
    Options: type[Any] = NoOptions
    options: Any = NoOptions()
    given: Collection[str] = ()  # the options that the user has chosen

    def __init__(self, options: Any = None) -> None:
        self.options = self.Options() if options is None else options
        self.given = {
            f.name for f in fields(self.options) if getattr(self.options, f.name) != f.default
        }

    @classmethod
    def with_options(cls, given: Mapping[str, Any]) -> Self:
        """From options by name, as a command line or a keyword gives them."""
        if not given:
            return cls()
        known = [field.name for field in fields(cls.Options)]
        for name in given.keys() - set(known):
            hint = suggest(name, known) if known else "it has none"
            raise InputError(f"the {cls.name} suite has no option {name!r}; {hint}")
        suite = cls(load(cls.Options, dict(given)))
        suite.given = frozenset(given)
        return suite

    @property
    def grader(self) -> Mapping[str, str]:
        """All that could change a grade. A subclass adds its rules and judges to its code."""
        modules = (kind.__module__ for kind in type(self).__mro__ if issubclass(kind, Suite))
        return {"grader_sha256": code_sha256(*modules, "realitybench.core.run.grading")}

    @property
    def judges(self) -> "Mapping[str, Judge]":
        """Those that the user has named. With none, a run is graded from its stored replies."""
        return {}

    @property
    def identities(self) -> Identities:
        """In a run: the judges that `grade` gets, under names of the suite's choice."""
        return {}

    def for_data(self, data: str | None) -> Self:
        """This suite, with the `max_tokens` that suits a set."""
        return self

    def in_run(self, items: ItemSet, named: Identities, kept: Mapping[str, Any]) -> Self:
        """This suite, set up for one set and run. `kept` is the run's last `setup`, or empty.

        An option that `grader` names is one of the run's rules, and holds until it is given anew.
        """
        earlier = {
            name: kept[name]
            for name, value in Suite.setup.fget(self).items()  # type: ignore[attr-defined]
            if name not in self.given and kept.get(name, value) != value
        }
        if not earlier:
            return self
        with suppress(InputError):
            suite = self.with_options(
                {**{n: getattr(self.options, n) for n in self.given}, **earlier}
            )
            if earlier.items() <= suite.grader.items():
                return suite
        flags = " and ".join(f"--{name.replace('_', '-')}" for name in earlier)
        raise InputError(f"the run was graded with another {flags}; give the one to grade it with")

    @property
    def setup(self) -> Mapping[str, Any]:
        """In a run: JSON data, which the run keeps for the next time."""
        return {name: text for name, text in self.grader.items() if hasattr(self.options, name)}

    def prepare(self) -> None:
        """Make sure that grading can work here, before anything is paid for."""
        return

    def prepare_for(self, model: str, call: Callable[[Callable[[], Any]], Any]) -> None:
        """`prepare`, for one model's answers. `call` runs a function where they will be graded."""
        call(self.prepare)

    @abstractmethod
    def items(self, data: str | None) -> ItemSet:
        """The set that `--data` names, or the default set."""

    @abstractmethod
    def grade(self, item: Item, response: Response) -> Grade:
        """Grade an answer. Runs in a worker process; may raise UnreadableImage."""

    def grade_with(self, item: Item, response: Response, judges: Mapping[str, Model]) -> Grade:
        """What the harness calls. Only a `JudgedSuite` has a use for the judges."""
        return self.grade(item, response)

    def schema(self, item: Item) -> Mapping[str, Any] | None:
        """For --structured: the JSON schema of an answer. Each object must require all its keys."""
        return None

    def judge_requests(
        self, item: Item, response: Response | None
    ) -> Iterable[tuple[str, Request]]:
        """For --dry-run: what `grade` would ask first, and of which of the `identities`."""
        return ()

    def feedback(self, item: Item, grade: Grade) -> str | None:
        """For --turns: what a user would say is wrong with an answer, or None if it will do."""
        return None

    def items_for_turns(self, data: str | None) -> ItemSet:
        """`items`, for a run with --turns."""
        return self.items(data)

    def prepare_turns(self, items: Sequence[Item]) -> None:
        """Make sure that `observe` can work here on these items, before anything is paid for."""
        return

    def observe(self, item: Item, response: Response) -> Observation | None:
        """What goes with the `feedback` on this answer. It may be slow, and runs in a thread."""
        return None

    def with_facts(self, item: Item, facts: Mapping[str, Any]) -> Item:
        """The item with the truth that an observation's facts give it."""
        return item

    def forfeit(self, item: Item) -> Mapping[str, float]:
        """The scores that a non-answer counts with. Any other score of it reads as 0."""
        return dict.fromkeys(self.headline, 0.0) | dict.fromkeys(self.lower_is_better, 1.0)

    @abstractmethod
    def summarize(self, scored: Sequence[Scored]) -> Figures:
        """Turn the answers' scores into figures. A non-answer comes with its `forfeit`."""

    def compared_by(self, metrics: Collection[str]) -> Sequence[str]:
        """What `compare` tests, given the metrics that both runs have."""
        return self.headline

    def illustrate(self, item: Item, response: Response) -> bytes | None:
        """A picture that shows why an answer got its grade."""
        return None

    def generate(self, out: Path, progress: Progress, **options: Any) -> dict[str, Any]:
        """Write a fresh set into a folder, and say what was made, as JSON data."""
        raise InputError(f"the {self.name} suite has no generator")

    def selfcheck(
        self, data: str | None, selection: Selection, workers: int, progress: Progress
    ) -> Iterable[Proof]:
        """Grade each oracle and counterfactual. Every one gives a proof, with or without fault."""
        return ()


def observes(suite: Suite) -> bool:
    return type(suite).observe is not Suite.observe


def grader_of(suite: Suite) -> dict[str, str]:
    """The suite's `grader`, and its code even where a subclass has left that out."""
    return {**Suite.grader.fget(suite), **suite.grader}  # type: ignore[attr-defined]
