"""A small text suite, for testing the harness without the verifier's start-up."""

import os
from dataclasses import dataclass

from realitybench.core.progress import Progress
from realitybench.core.run.asking import Pace
from realitybench.core.run.costs import Prices
from realitybench.core.run.runner import Run
from realitybench.core.selection import Selection
from realitybench.core.statistics import mean_score
from realitybench.core.suite import Suite
from realitybench.core.types import Check, Figures, Grade, Item, ItemSet
from realitybench.models.choosing import choose_model
from realitybench.models.options import ModelOptions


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

    def summarize(self, scored):
        return Figures({"correct": mean_score(scored, "correct")})


def run_quiz(server, out, items=1, model="openai/m", suite=None, **settings):
    """The settings are fields of Pace, Prices, Selection and ModelOptions."""

    def part(kind, **defaults):
        given = {name: settings.pop(name) for name in kind.__dataclass_fields__ if name in settings}
        return kind(**defaults | given)

    suite = suite or Quiz()
    options, pace = part(ModelOptions, base_url=server.url + "/v1"), part(Pace)
    prices, selection = part(Prices), part(Selection)
    assert not settings
    run = Run(suite, choose_model(model, suite, options), suite.items(items), selection, out)
    return run.execute(pace, prices, 1, Progress())
