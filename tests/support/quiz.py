"""A small text suite, for testing the harness without the verifier's start-up."""

import os
from dataclasses import dataclass

from realitybench.core.progress import Progress
from realitybench.core.run.calls import Models
from realitybench.core.run.runner import Run
from realitybench.core.run.selection import Selection
from realitybench.core.settings import CallLimits, ModelOptions, Prices
from realitybench.core.statistics import mean_score
from realitybench.core.suite import Suite
from realitybench.core.types import Check, Figures, Grade, Item, ItemSet
from realitybench.models.names import choose_model


@dataclass
class Quiz(Suite):
    """Every answer is "yes". `data` is the number of items."""

    grader: dict = None
    medium: str = "text"
    name = "quiz"
    max_tokens = 8192
    headline = ("correct",)
    labels = property(lambda self: {"correct": "Correct"})

    def __post_init__(self):
        self.grader = self.grader or {"version": "1"}

    def items(self, data):
        tags = [{"parity": (parity,)} for parity in ("even", "odd")]
        items = [Item(f"q{n}", f"question {n}", "yes", tags=tags[n % 2]) for n in range(int(data))]
        return ItemSet(str(data), items)

    def grade(self, item, response):
        if response.text == "crash the worker":
            os._exit(1)
        if response.text == "break the grader":
            raise KeyError("oops")
        right = response.image is not None or response.text == item.truth
        return Grade({"correct": float(right)}, [Check("answer", right, "yes", response.text)])

    def feedback(self, item, grade):
        return None if grade.scores["correct"] else f"You said {grade.checks[0].observed}."

    def summarize(self, scored):
        return Figures({"correct": mean_score(scored, "correct")})


def run_quiz(server, out, items=1, model="openai/m", suite=None, turns=1, **settings):
    """The settings are fields of CallLimits, Prices, Selection and ModelOptions."""

    def part(kind, **defaults):
        given = {name: settings.pop(name) for name in kind.__dataclass_fields__ if name in settings}
        return kind(**defaults | given)

    suite = suite or Quiz()
    options, limits = part(ModelOptions, base_url=server.url + "/v1"), part(CallLimits)
    models = Models(choose_model(model, suite, options), part(Prices), limits=limits)
    run = Run(suite, models, suite.items(items), part(Selection), out, turns=turns)
    assert not settings
    return run.execute(1, Progress())
