"""How reports present the photo suite."""

from functools import partial
from pathlib import Path

from realitybench.core.profiles import Profile, ScatterPlot


def _precision(f1: float, recall: float) -> float:
    return f1 * recall / (2 * recall - f1) if 2 * recall > f1 else float("inf")


_EQUAL_F1 = {f"F1 {f1:.0%}": partial(_precision, f1) for f1 in (0.2, 0.4, 0.6, 0.8)}
_TRADE = (
    "Higher accepts fewer bad photos, and further right rejects fewer good ones. "
    "Each curve joins points of equal F1."
)
_READING = "Reading a good photo, against telling good photos from bad."

PROFILE = Profile(
    "Can the model review a photo of physical work?",
    ("f1", "tape_accuracy"),
    (
        ScatterPlot("Precision against recall", _TRADE, "recall", "precision", curves=_EQUAL_F1),
        ScatterPlot("Documentation against F1", _READING, "f1", "documentation"),
    ),
    first_table="environment",
    answer_metrics=("documentation",),
    rules_key="rules",
    asides=("in_grammar",),
    published=Path(__file__).with_name("published_results.json"),
)
