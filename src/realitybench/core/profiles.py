"""How a suite tells a report to present its runs."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from realitybench.core.formulas import Formula

Tags = Mapping[str, Sequence[str]]


class ScatterPlot(NamedTuple):  # one metric against another, with a point for each run
    title: str
    caption: str
    x: str
    y: str
    diagonal: bool = False  # the line where x equals y
    curves: Mapping[str, Callable[[float], float]] = {}  # y from x, by the curve's label


class LinePlot(NamedTuple):  # a metric along a tag whose values are numbers
    title: str
    caption: str
    tag: str
    metric: str


class BarPlot(NamedTuple):  # a metric for each of a tag's values
    title: str
    caption: str
    tag: str
    metric: str
    as_failures: bool = False
    hardest_first: bool = False


class PublishedTable(NamedTuple):  # other people's results, which are shown and never ranked
    title: str
    credit: str
    columns: list[str]
    rows: list[list[str]]  # as they were printed
    note: str = ""


@dataclass(frozen=True)
class Glossary:
    """Whole sentences, for a reader who has only the report. Each is shown where its word is."""

    figures: Mapping[str, str] = field(default_factory=dict)  # by the metric's or tally's name
    baselines: Mapping[str, str] = field(default_factory=dict)  # by the name after "baseline/"
    tags: Mapping[str, str] = field(default_factory=dict)  # what a breakdown's rows are
    terms: Mapping[str, str] = field(default_factory=dict)  # by a set, row, check or evidence key
    absent: Mapping[str, str] = field(default_factory=dict)  # why some items may lack a metric


@dataclass(frozen=True)
class Profile:
    question: str = "How the runs scored"
    rank_by: tuple[str, ...] = ()  # the first that all runs have; failing that, the headline
    plots: tuple[ScatterPlot | LinePlot | BarPlot, ...] = ()  # if none, the metric by each tag
    first_table: str | None = None  # the tag whose breakdown comes first
    may_have_inputs: bool = True  # whether it is worth reading the item set for its images
    answer_metrics: tuple[str, ...] | None = None  # that mean something for one answer; None: all
    asides: tuple[str, ...] = ()  # checks that are reported, and fail no answer
    rules_key: str | None = None  # the entry of `Suite.grader` that is named above the title
    raw_pixel_rules: tuple[str, ...] = ()  # its values that ignore rotation and transparency
    short_labels: Mapping[str, str] = field(default_factory=dict)
    formulas: Mapping[str, Formula] = field(default_factory=dict)  # that the suite does not list
    published: Path | None = None  # a JSON list of `PublishedTable`s
    glossary: Glossary = field(default_factory=Glossary)
    beside: Mapping[str, str] = field(default_factory=dict)  # shown with the metric that ranks
    weakness_metrics: tuple[str, ...] = ()  # that say where a run is weakest; by default all
    # From an item's tags, its rows in a breakdown whose rows are neither tags' values nor scores.
    rows_of: Callable[[Tags], Tags] | None = None
    # From a check's name and what it expected: its title, and what is left to say of the latter.
    check_title: Callable[[str, str], tuple[str, str]] | None = None
    check_sides: tuple[str, str] = ("Expected", "Observed")

    def published_tables(self) -> list[PublishedTable]:
        tables = json.loads(self.published.read_bytes()) if self.published else []
        return [PublishedTable(**table) for table in tables]
