"""How reports present the shapes suite."""

from realitybench.core.profiles import BarPlot, LinePlot, Profile

_SCENES = "The share of scenes in which every constraint holds."
_PARTS = "How often a criterion holds where a task asks for it, hardest first."

PROFILE = Profile(
    "Does the picture show exactly what was asked for?",
    ("strict_accuracy",),
    (
        LinePlot("Accuracy against complexity", _SCENES, "complexity", "strict_accuracy"),
        BarPlot("Accuracy by criterion", _PARTS, "criterion", "part_passes", hardest_first=True),
    ),
    first_table="family",
    may_have_inputs=False,
    rules_key="rules",
    raw_pixel_rules=("published",),
    short_labels={"dense_score": "Partial credit"},
)
