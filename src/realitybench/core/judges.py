"""A suite whose answers are graded by models."""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from realitybench.core.settings import ModelOptions, Prices
from realitybench.core.suite import Suite
from realitybench.core.types import Grade, Item, Model, Response


@dataclass(frozen=True)
class Judge(ModelOptions):
    """How to reach a judge. It is plain data, because a suite may not import `models`."""

    model: str
    prices: Prices = field(default_factory=Prices)


class JudgedSuite(Suite):
    """It gives its `judges` and their `identities`, and is graded in threads, in a run folder."""

    no_judge = "this suite needs a judge"

    @abstractmethod
    def grade(self, item: Item, response: Response, judges: Mapping[str, Model] = {}) -> Grade:
        """The judges store, retry and recall by themselves. One that is down answers FAILED.

        A grade that is unscored or refused may still hold scores, and `summarize` gets those too.
        """

    def grade_with(self, item: Item, response: Response, judges: Mapping[str, Model]) -> Grade:
        return self.grade(item, response, judges)

    def prepare_for(self, model: str, call: Callable[[Callable[[], Any]], Any]) -> None:
        self.prepare()  # here, where the judges are asked
