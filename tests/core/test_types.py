import pickle
import tracemalloc
from dataclasses import replace
from pathlib import Path

from realitybench.core import types
from realitybench.core.run.grading import Result
from realitybench.core.types import ITEMS_IN_MEMORY, Item, ItemSet, kept_on_disk
from tests.support.quiz import run_quiz
from tests.support.server import chat


def item(n):
    return Item(f"i{n}", f"é {n} " * 500, {"n": [n]}, (Path(__file__),), {"t": ("v",)}, "c")


def test_items_on_disk_are_the_items_that_went_in(monkeypatch):
    given = [item(n) for n in range(5)]
    digest = ItemSet("s", given).digest
    monkeypatch.setattr(types, "ITEMS_IN_MEMORY", 2)
    kept = ItemSet("s", given)
    assert kept.items[-1] is not given[-1]
    assert kept.items == given == kept.items == pickle.loads(pickle.dumps(kept.items))
    assert kept.items[-1] != given[-2]
    assert kept.digest == digest
    assert replace(kept.items[-1], prompt="new") == replace(given[-1], prompt="new")
    assert replace(kept, items=kept.items[::-1]).items == given[::-1]


def test_a_large_set_holds_little_for_each_item():
    stream = kept_on_disk(item(n) for n in range(ITEMS_IN_MEMORY + 500))
    first = [next(stream) for _ in range(ITEMS_IN_MEMORY + 1)]
    tracemalloc.start()
    rest = list(stream)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak / len(rest) < len(first[0].prompt) / 4


def test_a_run_asks_and_grades_items_on_disk(monkeypatch, server, warm):
    monkeypatch.setattr(types, "ITEMS_IN_MEMORY", 1)
    server.answer = lambda call: chat("no" if call.prompt == "question 3" else "yes")
    assert run_quiz(server, Path("run"), 4, repeats=2).metrics["correct"].value == 3 / 4


def test_kept_scores_are_exact():
    scores = {"a": 1.0, "b": 0.0, "c": 1 / 3, "d": 5e-324}
    kept = Result("scored", scores).slimmed().scores
    assert kept == scores
    assert {type(value) for value in kept.values()} == {float}
