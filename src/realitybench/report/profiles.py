"""How each suite is presented. One that is not listed here gets the plain profile."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from realitybench.core.errors import first_line
from realitybench.core.formulas import Formula
from realitybench.core.registry import load_suite
from realitybench.core.suite import Suite

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Against:
    """One metric against another, a point for each run."""

    title: str
    caption: str
    x: str
    y: str
    guide: Literal["f1", "equal"] | None = None


@dataclass(frozen=True)
class Along:
    """A metric along a tag whose values are numbers."""

    title: str
    caption: str
    tag: str
    metric: str


@dataclass(frozen=True)
class By:
    """A metric for each of a tag's values."""

    title: str
    caption: str
    tag: str
    metric: str
    as_failures: bool = False
    hardest_first: bool = False


@dataclass(frozen=True)
class Profile:
    question: str = "How the runs scored"
    rank_by: tuple[str, ...] = ()  # the first that all runs have; failing that, the headline
    plots: tuple[Against | Along | By, ...] | None = None  # None: the ranked metric by each tag
    first_table: str | None = None
    may_have_inputs: bool = True  # whether it is worth reading the item set for its images
    answer_metrics: tuple[str, ...] | None = None  # that mean something for one answer; None: all
    asides: tuple[str, ...] = ()  # checks that are reported, and fail no answer
    short_labels: Mapping[str, str] = field(default_factory=dict)
    formulas: Mapping[str, Formula] = field(default_factory=dict)  # that the suite does not list


PROFILES = {
    "photo": Profile(
        "Can the model review a photo of physical work?",
        ("f1", "tape_accuracy"),
        (
            Against(
                "Precision against recall",
                "Higher accepts fewer bad photos, and further right rejects fewer good ones. "
                "Each curve joins points of equal F1.",
                "recall",
                "precision",
                "f1",
            ),
            Against(
                "Documentation against F1",
                "Reading a good photo, against telling good photos from bad.",
                "f1",
                "documentation",
            ),
        ),
        first_table="environment",
        answer_metrics=("documentation",),
        asides=("in_grammar",),
    ),
    "web": Profile(
        "Does the page still work once the demo is over?",
        ("reality_score",),
        (
            Against(
                "Demo against Reality",
                "A run below the line works better in a demo than it does for real users.",
                "demo_score",
                "reality_score",
                "equal",
            ),
            By(
                "Failures by category",
                "The share of a task’s checks that fail, averaged over tasks.",
                "category",
                "passed",
                as_failures=True,
            ),
        ),
        may_have_inputs=False,
        short_labels={"faked_backends": "Faked backends", "replaced_fetch": "Replaced fetch"},
    ),
    "shapes": Profile(
        "Does the picture show exactly what was asked for?",
        ("strict_accuracy",),
        (
            Along(
                "Accuracy against complexity",
                "The share of scenes in which every constraint holds.",
                "complexity",
                "strict_accuracy",
            ),
            By(
                "Accuracy by criterion",
                "How often a criterion holds where a task asks for it, hardest first.",
                "criterion",
                "part_passes",
                hardest_first=True,
            ),
        ),
        first_table="family",
        may_have_inputs=False,
        short_labels={"dense_score": "Partial credit"},
    ),
    "imagegen": Profile(
        "Can the model draw what the prompt says?",
        ("overall", "capability"),
        (
            By(
                "Capability by category",
                "The share of images that pass their judge’s question.",
                "category",
                "capability",
            ),
            Against(
                "Capability against Preference",
                "Getting the prompt right, against what people are estimated to prefer. "
                "A Preference of 50% is the level of the reference field.",
                "preference",
                "capability",
            ),
        ),
        first_table="category",
        may_have_inputs=False,
        short_labels={"black_images": "All-black images"},
        formulas={"overall": lambda means: (means["capability"] + means["preference"]) / 2},
    ),
}


def installed_suite(name: str) -> Suite | None:
    """A run folder holds its figures, so a report can do without the suite that made them."""
    try:
        return load_suite(name)
    except Exception as error:  # an outside suite can fail to load in any way
        log.debug("The suite %s does not load: %s", name, first_line(error))
        return None


def in_words(name: str) -> str:
    words = name.replace("_", " ")
    return words[:1].upper() + words[1:]
