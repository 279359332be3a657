"""What the harness asks of a suite whose answers are graded by models."""

import re
from abc import abstractmethod
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from realitybench.core.run.costs import Prices
from realitybench.core.suite import Identities, Suite
from realitybench.core.types import Grade, Item, Model, Request, Response


@dataclass(frozen=True)
class Judge:
    """How to reach a judge. It is plain data, because a suite may not import `models`."""

    model: str
    base_url: str | None = None
    api_key_env: str | None = None
    auth_scheme: str | None = None
    params: Mapping[str, Any] = field(default_factory=dict)
    max_tokens: int | None = None
    timeout: float | None = None  # by default the command's
    prices: Prices = field(default_factory=Prices)
    # For a judge that a file names: each VARIABLE=HOST to which the user has allowed a key to go.
    send_key: Collection[str] | None = None


class JudgedSuite(Suite):
    """Graded in threads, since the time goes on waiting, and always in a run folder."""

    judge_baselines: Mapping[str, Callable[[Request], Response]] = {}
    no_judge: str  # what to tell a user who has named none

    @property
    @abstractmethod
    def judges(self) -> Mapping[str, Judge]:
        """Those that the user has named. With none, a run is graded from its stored replies."""

    @property
    @abstractmethod
    def identities(self) -> Identities:
        """In a run: the judges that `grade` gets, under names of the suite's choice."""

    @abstractmethod
    def grade(self, item: Item, response: Response, judges: Mapping[str, Model] = {}) -> Grade:
        """The judges store, retry and recall by themselves. One that is down answers FAILED.

        A grade that is unscored or refused may still hold scores, and `summarize` gets those too.
        """


def in_judge_terms(error: Exception) -> str:
    """A model's complaint, with the flags that mend it for a judge."""
    return re.sub(r"--(?=api-key-env|base-url|param\b|max-tokens)", "--judge-", str(error))
