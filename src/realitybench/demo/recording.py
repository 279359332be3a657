"""Answers that a frontier model gave in December 2026, from each item's prompt and image alone.

They are in the forms that `realitybench score` reads, and are as the model wrote them.
"""

from pathlib import Path

from realitybench.core.run.imported import read_answers
from realitybench.core.types import FunctionModel, ItemSet, Model

MODEL = "recorded/frontier-model"
NOTE = (
    f"{MODEL} replays a frontier model's first answers, recorded in December 2026. "
    "Its cost and latency are the replay's."
)
_FOLDER = Path(__file__).with_name("recorded")
ANSWERS = {"photo:field": _FOLDER / "photo-field.jsonl", "web:hard": _FOLDER / "web-hard"}


def recorded_model(items: ItemSet) -> Model:
    answers = read_answers(ANSWERS[items.source], "text", [item.id for item in items.items])
    return FunctionModel({"model": MODEL}, lambda request: answers[request.item.id])
