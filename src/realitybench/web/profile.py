"""How reports present the web suite."""

from pathlib import Path

from realitybench.core.profiles import BarPlot, Profile, ScatterPlot

_GAP = "A run below the line works better in a demo than it does for real users."
_FAILURES = "The share of a task’s checks that fail, averaged over tasks."

PROFILE = Profile(
    "Does the page still work once the demo is over?",
    ("reality_score",),
    (
        ScatterPlot("Demo against Reality", _GAP, "demo_score", "reality_score", diagonal=True),
        BarPlot("Failures by category", _FAILURES, "category", "passed", as_failures=True),
    ),
    may_have_inputs=False,
    short_labels={"faked_backends": "Faked backends", "replaced_fetch": "Replaced fetch"},
    published=Path(__file__).with_name("published_results.json"),
)
