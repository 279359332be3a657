"""How reports present the imagegen suite."""

from pathlib import Path

from realitybench.core.profiles import BarPlot, Profile, ScatterPlot

_PASSES = "The share of images that pass their judge’s question."
_TASTE = (
    "Getting the prompt right, against what people are estimated to prefer. "
    "A Preference of 50% is the level of the reference field."
)

PROFILE = Profile(
    "Can the model draw what the prompt says?",
    ("overall", "capability"),
    (
        BarPlot("Capability by category", _PASSES, "category", "capability"),
        ScatterPlot("Capability against Preference", _TASTE, "preference", "capability"),
    ),
    first_table="category",
    may_have_inputs=False,
    short_labels={"black_images": "All-black images"},
    formulas={"overall": lambda means: (means["capability"] + means["preference"]) / 2},
    published=Path(__file__).with_name("published_results.json"),
)
