"""How reports present the imagegen suite."""

from pathlib import Path

from realitybench.core.profiles import BarPlot, LinePlot, Profile, ScatterPlot

_PASSES = "The share of images that their judge passes, with no correction for its errors."
_LEVELS = "A prompt’s level is its number of facts. An image passes only with all of them right."
_FACTS = "The share of each skill’s facts that the judge finds in the image."
_TASTE = (
    "Getting the prompt right, against what people are estimated to prefer. "
    "A Preference of 50% is the level of the reference field."
)

PROFILE = Profile(
    "Can the model draw what the prompt says?",
    ("corrected_overall", "overall", "corrected_capability", "capability"),
    (
        BarPlot("Judge’s pass rate by category", _PASSES, "category", "capability"),
        LinePlot("Judge’s pass rate by level", _LEVELS, "level", "capability"),
        BarPlot("Facts right by skill", _FACTS, "skill", "facts"),
        ScatterPlot("Judge’s pass rate against Preference", _TASTE, "preference", "capability"),
    ),
    first_table="category",
    may_have_inputs=False,
    short_labels={"black_images": "All-black images"},
    published=Path(__file__).with_name("published_results.json"),
)
